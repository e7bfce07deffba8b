import { FileUp, PanelRight, SquarePen } from "lucide-react";
import { useTab, useTabState } from "../tabs/Tab";
import { useMay } from "../team/session";
import { Button } from "../ui/Button";
import { Spinner } from "../ui/messages";
import { openForTopic, showPanel, usePanels } from "./panels";

export function PanelButtons() {
  const tab = useTab();
  const { panels, shown } = usePanels();
  const busy = panels.find((panel) => panel.stop);
  const cluster = useTabState((state) => state.cluster);
  const refusal = !useMay("produce", cluster) && {
    disabled: true,
    title: `You may not produce to any topic of ${cluster}`,
  };
  return (
    <div className="top-tools">
      <Button
        look="quiet"
        icon={SquarePen}
        {...refusal}
        onClick={() => openForTopic("Produce", tab)}
      >
        Produce
      </Button>
      <Button look="quiet" icon={FileUp} {...refusal} onClick={() => openForTopic("Import", tab)}>
        Import
      </Button>
      {panels.length > 0 && shown === undefined && (
        <Button icon={PanelRight} onClick={() => showPanel((busy ?? panels.at(-1))?.id)}>
          Show {panels.length > 1 ? `${panels.length} panels` : "the panel"}
          {busy && <Spinner />}
        </Button>
      )}
    </div>
  );
}
