import { Forward } from "lucide-react";
import type { Row } from "../api/types";
import { counted } from "../lib/numbers";
import type { Run } from "../run/Run";
import { Tail } from "../run/Tail";
import { useTab } from "../tabs/Tab";
import { useMay } from "../team/session";
import { ToolName } from "../ui/Button";
import { Menu, MenuItem, Trigger } from "../ui/overlays";
import { replay, reproduce } from "./panels";

interface Props {
  run: Run;
  rows: readonly Row[];
}

/** Ways to write the results back to Kafka. */
export function SendMenu(props: Props) {
  const trigger = (
    <Trigger className="quiet">
      <Forward />
      <ToolName>Send</ToolName>
    </Trigger>
  );
  return (
    <Menu trigger={trigger} align="end">
      <Items {...props} />
    </Menu>
  );
}

function Items({ run, rows }: Props) {
  const selection = useTab().selection(rows);
  const what = selection.length > 0 ? counted(selection.length, "selected record") : "a selection";
  const hasNoRange = run instanceof Tail || Boolean(run.query.recent);
  if (!useMay("produce")) return <MenuItem label="You may not produce to any topic" isDisabled />;
  return (
    <>
      <MenuItem
        label={`Re-produce ${what}…`}
        isDisabled={selection.length === 0}
        onAction={() => reproduce(run, selection)}
      />
      <MenuItem
        label={hasNoRange ? "Replay needs a range, not Recent or Live" : "Replay every match…"}
        isDisabled={hasNoRange}
        onAction={() => replay(run)}
      />
    </>
  );
}
