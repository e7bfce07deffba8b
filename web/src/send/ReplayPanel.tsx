import { useState } from "react";
import type { RequestOf } from "../api/streams";
import type { SendReport } from "../api/types";
import { counted, whole } from "../lib/numbers";
import { MODES, sourceLabel } from "../query/form";
import { rangeLabel } from "../query/range";
import { Button, LinkButton } from "../ui/Button";
import { Check, SegmentedField, SelectField, TextField } from "../ui/fields";
import { Message } from "../ui/messages";
import { copy } from "../ui/toast";
import { Footer, Headline } from "./Footer";
import { DestinationFields, PARTITIONERS, partitionerOf } from "./fields";
import type { Panel, Source } from "./panels";
import { useSend } from "./useSend";
import { readCount, span } from "./words";

const TARGETS = [
  ["topic", "One topic"],
  ["header", "The topic that a header names"],
] as const;

const FIRST_OPTIONS = {
  target: "topic" as "topic" | "header",
  header: "",
  placement: "",
  rate: "",
  keepTimestamp: false,
  keepSchemaIds: false,
  cursor: "",
};

type Options = typeof FIRST_OPTIONS;

function requestOf({ query }: Source, { to }: Panel, options: Options): RequestOf<"replay"> {
  const { target, header, placement, keepTimestamp, keepSchemaIds, cursor } = options;
  return {
    query: { ...query, order: "oldest", select: undefined },
    ...(target === "topic" ? { into: to.topic } : { into_header: header }),
    into_cluster: to.cluster,
    placement: placement === "same" ? placement : partitionerOf(placement),
    keep_timestamp: keepTimestamp,
    keep_schema_ids: keepSchemaIds,
    cursor: cursor.trim(),
  };
}

/** Copies every match of a search. A dry run comes first, and its count is what is confirmed. */
export function ReplayPanel({ panel, source }: { panel: Panel; source: Source }) {
  const { to } = panel;
  const [options, setOptions] = useState(FIRST_OPTIONS);
  const bind = <Name extends keyof Options>(name: Name) => ({
    value: options[name],
    onChange: (value: Options[Name]) => setOptions({ ...options, [name]: value }),
  });
  const send = useSend("replay", panel.id);
  const request = requestOf(source, panel, options);
  // A report counts only while the settings that it was made with still stand.
  const [reported, setReported] = useState("");
  const report = reported === JSON.stringify(request) ? send.report : undefined;
  const rate = readCount(options.rate, 1);
  const isRateBad = options.rate.trim() !== "" && rate === undefined;
  const canStart = Boolean(request.into || request.into_header) && !isRateBad;
  const start = (changes: Partial<typeof request>) => {
    setReported(JSON.stringify(request));
    send.start(source.cluster, { ...request, records_per_second: rate, ...changes });
  };
  const cursor = report?.replay?.cursor;
  const isCounted = report?.dry_run && report.stop === "done";
  const total = report?.total ?? 0;
  const canResume = report && !report.dry_run && report.stop !== "done" && cursor;

  return (
    <>
      <fieldset className="dock-body" disabled={send.isRunning}>
        <Matches source={source} />
        <SegmentedField label="Copy them to" choices={TARGETS} {...bind("target")} />
        <DestinationFields panel={panel}>
          {options.target === "header" && (
            <TextField label="Header" placeholder="original-topic" {...bind("header")} />
          )}
        </DestinationFields>
        <div className="pair">
          <SelectField
            label="Partition"
            choices={[
              ["", "The same, if the counts match"],
              ["same", "The same number"],
              ...PARTITIONERS,
            ]}
            {...bind("placement")}
          />
          <TextField
            label="Records a second"
            placeholder="No limit"
            inputMode="numeric"
            error={isRateBad ? "A whole number from 1 up." : undefined}
            {...bind("rate")}
          />
        </div>
        <div>
          <Check checked={options.keepTimestamp} onChange={bind("keepTimestamp").onChange}>
            Keep the original timestamps
          </Check>
          {to.cluster !== source.cluster && (
            <Check checked={options.keepSchemaIds} onChange={bind("keepSchemaIds").onChange}>
              Keep schema ids, without asking the other registry
            </Check>
          )}
        </div>
        <TextField
          label="Cursor (optional)"
          hint="To resume a replay that was stopped earlier."
          {...bind("cursor")}
        />
      </fieldset>
      <Footer cluster={to.cluster} send={send} unit="Record">
        {isCounted && <DryRun report={report} />}
        {canResume && (
          <p>
            Resuming loses nothing, and may send {counted(report.replay?.may_repeat ?? 0, "record")}{" "}
            twice.{" "}
            <LinkButton onClick={() => copy("the cursor", cursor)}>Copy the cursor</LinkButton>
          </p>
        )}
        {(isCounted && total > 0) || canResume ? (
          <Button look="primary" disabled={!canStart} onClick={() => start({ cursor })}>
            {isCounted ? `Replay ${counted(total, "record")}` : "Resume"} to{" "}
            {request.into ?? "their topics"} on {to.cluster}
            {isCounted && rate ? `, in ${span((total / rate) * 1000)}` : ""}
          </Button>
        ) : (
          <Button look="accent" disabled={!canStart} onClick={() => start({ dry_run: true })}>
            Dry run
          </Button>
        )}
      </Footer>
    </>
  );
}

function Matches({ source: { cluster, form } }: { source: Source }) {
  const facts = [
    ["Topics", `${sourceLabel(form)} on ${cluster}`],
    ["Range", rangeLabel(form)],
    ["Partitions", form.partitions],
    ...MODES.map(([mode, label]) => [label, form[mode]]),
    ["Undecodable", { retain: "", drop: "left out", only: "only these" }[form.poison]],
    ["Transactions", form.isolation === "uncommitted" ? "also aborted and pending" : ""],
  ];
  return (
    <div className="matches">
      <h2 className="caption">Every match, oldest first, byte for byte</h2>
      <dl>
        {facts
          .filter(([, fact]) => fact)
          .map(([name, fact]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>{fact}</dd>
            </div>
          ))}
      </dl>
    </div>
  );
}

function DryRun({ report: { total = 0, replay, notices } }: { report: SendReport }) {
  const translated = replay?.translated ?? 0;
  return (
    <div className="send-result" role="status" aria-label="Dry run">
      <Headline>
        {total > 0 ? `${counted(total, "record")} would be copied` : "No record matches"}
      </Headline>
      {Object.entries(replay?.topics ?? {}).map(([topic, count]) => (
        <p key={topic}>
          {whole(count)} to {topic}
        </p>
      ))}
      {translated > 0 && <p>{whole(translated)} with the other registry's schema id</p>}
      {notices.map((notice) => (
        <p key={notice} className="muted">
          <Message text={notice} />
        </p>
      ))}
    </div>
  );
}
