import { Download } from "lucide-react";
import { useState } from "react";
import { create } from "zustand";
import { persist } from "zustand/middleware";
import type { ExportRequest, Row, Schemas } from "../api/types";
import { type Display, FIELDS, useDisplay } from "../display/settings";
import { LOCAL_ZONE } from "../display/time";
import { whole } from "../lib/numbers";
import { placesOf } from "../results/row";
import type { Run } from "../run/Run";
import { Tail } from "../run/Tail";
import { useTab } from "../tabs/Tab";
import { useAccess } from "../team/session";
import { Button, ToolName } from "../ui/Button";
import { Check, SegmentedField, SelectField } from "../ui/fields";
import { Dropdown, Trigger } from "../ui/overlays";
import { startExport } from "./exports";

type Form = ExportRequest["form"];
type Scope = "selected" | "loaded" | "all";
type Layout = Schemas["ExportLayout"];

const FORMS: Record<Form, [label: string, hint: string]> = {
  json: ["JSON", "An array of records."],
  "json-escaped": ["JSON (escaped)", "An array of records, with keys and values as strings."],
  jsonl: ["JSON Lines", "A record on each line."],
  csv: ["CSV", "A column for the key and one for the value."],
  "csv-flat": ["CSV (flat)", "A column for each field, such as value.customer.id."],
  edn: ["EDN", "A vector of records."],
  raw: ["Raw values", "Each value's own bytes, and a line break."],
  archive: ["Archive", "Exact bytes, headers, times, partitions and schemas, to import or search."],
};

const CHOICES = Object.entries(FORMS).map(([form, [label]]) => [form as Form, label] as const);

const useChoices = create(
  persist(() => ({ form: "json" as Form, asShown: true }), { name: "ksift.export" }),
);

function layoutOf({ fields, time, keyStyle, valueStyle }: Display, manyTopics: boolean): Layout {
  const shown = FIELDS.map(([field]) => field).filter(
    (field) => field !== "format" && (fields.includes(field) || (field === "topic" && manyTopics)),
  );
  const names = shown.map((field) => field.replace("Size", "_size")) as Layout["fields"];
  return { fields: names, time, key_style: keyStyle, value_style: valueStyle };
}

interface Props {
  run: Run;
  /** As the table shows them. */
  rows: readonly Row[];
}

export function ExportMenu(props: Props) {
  const trigger = (
    <Trigger className="quiet">
      <Download />
      <ToolName>Export</ToolName>
    </Trigger>
  );
  return (
    <Dropdown label="Export" width={420} align="end" trigger={trigger}>
      {(close) => <ExportForm {...props} onStart={close} />}
    </Dropdown>
  );
}

function ExportForm({ run, rows, onStart }: Props & { onStart: () => void }) {
  const tab = useTab();
  const { form, asShown } = useChoices();
  const display = useDisplay();
  const selection = tab.selection(rows);
  const [chosen, setChosen] = useState<Scope>(selection.length > 1 ? "selected" : "loaded");
  if (useAccess(run.cluster, run.store.getState().topics)?.rights.download === false) {
    return (
      <p>
        You may read these records, but not download them. That needs the right{" "}
        <code>TOPIC_DATA_DOWNLOAD</code> on each of their topics.
      </p>
    );
  }
  const offered: [Scope, string | false][] = [
    ["selected", selection.length > 0 && `Selected (${whole(selection.length)})`],
    ["loaded", rows.length > 0 && `Loaded (${whole(rows.length)})`],
    ["all", !(run instanceof Tail) && "Every match"],
  ];
  const scopes = offered.filter((choice): choice is [Scope, string] => choice[1] !== false);
  const [scope] = scopes.find(([scope]) => scope === chosen) ?? scopes[0] ?? [];
  if (!scope) return <p className="muted">There is no row to export yet.</p>;

  const isExact = form === "raw" || form === "archive";
  const layout = layoutOf(display, run.store.getState().topics.length > 1);
  const follows = asShown && !isExact;
  const select = follows ? run.query.select : undefined;
  const start = () => {
    // Of a list of rows, the zone is used only to write their times.
    const zone = scope === "all" ? run.query.zone : LOCAL_ZONE;
    startExport(run.cluster, {
      query: { ...run.query, select, zone },
      form,
      layout: follows ? layout : undefined,
      rows: scope === "all" ? undefined : placesOf(scope === "loaded" ? rows : selection),
      limit: scope === "all" && run.query.recent ? run.form.limit : undefined,
    });
    onStart();
  };
  const parts = [...layout.fields, select ? "your columns" : "key and value"];
  return (
    <div className="stack">
      <SegmentedField label="Records" choices={scopes} value={scope} onChange={setChosen} />
      <SelectField
        label="Format"
        hint={FORMS[form][1]}
        choices={CHOICES}
        value={form}
        onChange={(form) => useChoices.setState({ form })}
      />
      {!isExact && (
        <div>
          <Check checked={asShown} onChange={(asShown) => useChoices.setState({ asShown })}>
            Follow the display options
          </Check>
          <p className="field-hint">
            It will hold{" "}
            {follows
              ? parts.join(", ").replaceAll("_", " ")
              : "topic, partition, offset, timestamp, headers, key and value"}
            . Nothing is trimmed.
          </p>
        </div>
      )}
      <Button look="primary" className="push" onClick={start}>
        Start download
      </Button>
    </div>
  );
}
