import { PanelRightClose, X } from "lucide-react";
import { classes } from "../lib/classes";
import { useLeaveWarning } from "../lib/useLeaveWarning";
import { IconButton } from "../ui/Button";
import { Spinner } from "../ui/messages";
import { ImportPanel } from "./ImportPanel";
import { closePanel, type Panel, showPanel, usePanels } from "./panels";
import { ProducePanel } from "./produce/ProducePanel";
import { ReplayPanel } from "./ReplayPanel";
import "./send.css";

function titleOf({ kind, to }: Panel): string {
  return to.topic ? `${kind} to ${to.topic}` : kind;
}

/** The panels, beside the search. Those out of sight keep their text and go on sending. */
export default function Dock() {
  const { panels, shown } = usePanels();
  useLeaveWarning(panels.some((panel) => panel.isBusy));
  return (
    <aside className="dock" aria-label="Panels" hidden={shown === undefined}>
      <div className="tab-bar">
        <nav className="tab-strip" aria-label="Open panels">
          {panels.map((panel) => (
            <div key={panel.id} className={classes("tab", panel.id === shown && "active")}>
              <button
                type="button"
                aria-current={panel.id === shown}
                title={titleOf(panel)}
                onClick={() => showPanel(panel.id)}
              >
                <span className="clip">{titleOf(panel)}</span>
                {panel.isBusy && <Spinner />}
              </button>
              <IconButton
                label={`Close ${titleOf(panel)}`}
                icon={X}
                onClick={() => closePanel(panel.id)}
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
