import { X } from "lucide-react";
import { useCallback, useState } from "react";
import { TabList, TabPanel, Tabs, Tab as TabTitle } from "react-aria-components";
import { readRecord } from "../api/routes";
import type { Row } from "../api/types";
import { showSize, useDisplay } from "../display/settings";
import { exactTime, showAge, showTimestamp } from "../display/time";
import { useAsync } from "../lib/useAsync";
import { useClock } from "../lib/useClock";
import { PartPreview } from "../results/PartPreview";
import { placeId } from "../results/row";
import type { Run } from "../run/Run";
import { focusOn } from "../shell/focus";
import { useLayout } from "../shell/layout";
import { type Tab, useTab } from "../tabs/Tab";
import { IconButton } from "../ui/Button";
import { Badge } from "../ui/messages";
import { Actions } from "./Actions";
import { BytesPanel } from "./BytesPanel";
import { HeadersPanel } from "./HeadersPanel";
import { PartPanel, type Whole } from "./PartPanel";
import { SchemaPanel } from "./SchemaPanel";
import { Splitter } from "./Splitter";
import "./detail.css";

export function closeDetail(tab: Tab) {
  tab.select(undefined);
  focusOn("results");
}

interface Props {
  run: Run;
  row: Row;
  finding: RegExp | undefined;
}

/** One record in full. */
export function Detail({ run, row: listed, finding }: Props) {
  const tab = useTab();
  const share = useLayout((layout) => layout.detailShare);
  const [chosen, setChosen] = useState<string | number>("value");
  const whole = useWhole(run, listed);
  const row = whole.row ?? listed;
  const hasSchema = Boolean(row.key.schema_id ?? row.value.schema_id);
  const id = placeId(row);
  return (
    <section className="detail" aria-label="Record" style={{ width: `${share}%` }}>
      <Splitter />
      <div className="detail-head">
        <div className="inline">
          <h2 className="mono clip">
            {row.key.size > 0 ? <PartPreview part={row.key} /> : `Offset ${row.offset}`}
          </h2>
          {row.transaction && <Badge tone="warning">{row.transaction}</Badge>}
          <Actions run={run} row={row} />
          <IconButton label="Close the record" icon={X} onClick={() => closeDetail(tab)} />
        </div>
        <Facts row={row} />
      </div>
      <Tabs
        className="detail-tabs"
        selectedKey={chosen === "schema" && !hasSchema ? "value" : chosen}
        onSelectionChange={setChosen}
      >
        <TabList aria-label="Parts of the record">
          <TabTitle id="value">Value</TabTitle>
          <TabTitle id="key">Key</TabTitle>
          <TabTitle id="headers">
            Headers <Badge>{row.headers.length}</Badge>
          </TabTitle>
          <TabTitle id="bytes">Bytes</TabTitle>
          {hasSchema && <TabTitle id="schema">Schema</TabTitle>}
        </TabList>
        {(["value", "key"] as const).map((name) => (
          <TabPanel key={name} id={name}>
            <PartPanel {...{ run, row, name, whole, finding }} />
          </TabPanel>
        ))}
        <TabPanel id="headers">
          <HeadersPanel key={id} row={row} whole={whole} finding={finding} />
        </TabPanel>
        <TabPanel id="bytes">
          <BytesPanel cluster={run.cluster} row={row} />
        </TabPanel>
        <TabPanel id="schema">
          <SchemaPanel cluster={run.cluster} row={row} />
        </TabPanel>
      </Tabs>
    </section>
  );
}

/** A trimmed record is read again, whole, only when the user asks. */
function useWhole({ cluster, query }: Run, row: Row): Whole {
  const [wanted, setWanted] = useState<Row>();
  const read = useCallback(
    (signal: AbortSignal) => readRecord(cluster, row, query, signal),
    [cluster, row, query],
  );
  const { value, error, retry } = useAsync(wanted === row ? read : undefined);
  return {
    row: value,
    error,
    isLoading: wanted === row && !value && !error,
    load: error ? retry : () => setWanted(row),
  };
}

function Facts({ row }: { row: Row }) {
  const { time, sizes } = useDisplay();
  const now = useClock(true);
  const { topic, partition, offset, timestamp } = row;
  const shown =
    row.timestamp_text ?? (timestamp ? exactTime(timestamp, time) : showTimestamp(timestamp, time));
  return (
    <div className="detail-facts">
      <p>
        <strong>{topic}</strong> · partition <strong>{partition}</strong> · offset{" "}
        <strong>{offset}</strong> · {showSize(row.size, sizes)}
      </p>
      <p>
        {[shown, showAge(timestamp, now), row.late && "written late"].filter(Boolean).join(" · ")}
      </p>
    </div>
  );
}
