import { FileUp, Forward, PanelRightClose, Repeat2, Square, SquarePen, X } from "lucide-react";
import { classes } from "../lib/classes";
import { useLeaveWarning } from "../lib/useLeaveWarning";
import { IconButton } from "../ui/Button";
import { Spinner } from "../ui/messages";
import { ImportPanel } from "./ImportPanel";
import { closePanel, type Panel, showPanel, usePanels } from "./panels";
import { ProducePanel } from "./produce/ProducePanel";
import { ReplayPanel } from "./ReplayPanel";
import "./send.css";

const ICONS = {
  Produce: <SquarePen />,
  "Re-produce": <Repeat2 />,
  Import: <FileUp />,
  Replay: <Forward />,
};

function titleOf({ kind, to }: Panel): string {
  return to.topic ? `${kind} to ${to.topic}` : kind;
}

/** The panels, beside the search. Those out of sight keep their text and go on sending. */
export function Dock() {
  const { panels, shown } = usePanels();
  useLeaveWarning(panels.some((panel) => panel.stop));
  return (
    <aside className="dock" aria-label="Panels" hidden={shown === undefined}>
      <div className="tab-bar">
        <nav className="tab-strip" aria-label="Open panels">
          {panels.map((panel) => (
            <div key={panel.id} className={classes("tab", panel.id === shown && "active")}>
              <button
                type="button"
                aria-current={panel.id === shown}
                aria-label={titleOf(panel)}
                title={titleOf(panel)}
                onClick={() => showPanel(panel.id)}
              >
                {panel.stop ? <Spinner /> : ICONS[panel.kind]}
                <span className="clip">
                  {(panels.length > 1 && panel.to.topic) || titleOf(panel)}
                </span>
              </button>
              <IconButton
                label={`${panel.stop ? "Stop" : "Close"} ${titleOf(panel)}`}
                icon={panel.stop ? Square : X}
                onClick={() => closePanel(panel)}
              />
            </div>
          ))}
        </nav>
        <IconButton
          label="Hide the panels"
          icon={PanelRightClose}
          onClick={() => showPanel(undefined)}
        />
      </div>
      {panels.map((panel) => (
        <section
          key={panel.id}
          className="dock-panel"
          aria-label={panel.kind}
          hidden={panel.id !== shown}
        >
          <Content panel={panel} />
        </section>
      ))}
    </aside>
  );
}

function Content({ panel }: { panel: Panel }) {
  switch (panel.kind) {
    case "Produce":
      return <ProducePanel panel={panel} />;
    case "Re-produce":
      return <ProducePanel panel={panel} originals={panel.originals} />;
    case "Import":
      return <ImportPanel panel={panel} />;
    case "Replay":
      return <ReplayPanel panel={panel} source={panel.source} />;
  }
}
