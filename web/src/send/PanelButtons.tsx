import { FileUp, PanelRight, SquarePen } from "lucide-react";
import { useTab } from "../tabs/Tab";
import { Button } from "../ui/Button";
import { Spinner } from "../ui/messages";
import { openForTopic, showPanel, usePanels } from "./panels";

export function PanelButtons() {
  const tab = useTab();
  const { panels, shown } = usePanels();
  const busy = panels.find((panel) => panel.stop);
  return (
    <div className="top-tools">
      <Button look="quiet" icon={SquarePen} onClick={() => openForTopic("Produce", tab)}>
        Produce
      </Button>
      <Button look="quiet" icon={FileUp} onClick={() => openForTopic("Import", tab)}>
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
