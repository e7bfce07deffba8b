import { useState } from "react";
import type { RequestOf } from "../api/streams";
import type { SendReport } from "../api/types";
import { counted, whole } from "../lib/numbers";
import { MODES, sourceLabel } from "../query/form";
import { rangeLabel } from "../query/range";
import { LinkButton } from "../ui/Button";
import { Check, SegmentedField, SelectField, TextField } from "../ui/fields";
import { Notes } from "../ui/messages";
import { copy } from "../ui/toast";
import { Footer } from "./Footer";
import { binder, DestinationFields, PARTITIONERS, partitionerOf } from "./fields";
import type { Panel, Source } from "./panels";
import { Headline } from "./SendResult";
import { useSend } from "./useSend";
import { readCount, sendLabel } from "./words";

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
  const bind = binder(options, setOptions);
  const send = useSend("replay", panel.id);
  const request = requestOf(source, panel, options);
  // A dry run counts only while the settings that it was made with still stand.
  const [checked, setChecked] = useState("");
  const isCounted =
    checked === JSON.stringify(request) && send.isDry && send.report?.stop === "done";
  const counts = isCounted ? send.report : undefined;
  const [stopped, setStopped] = useState<SendReport["replay"]>();
  const canResume = options.cursor === stopped?.cursor;
  const rate = readCount(options.rate, 1);
  const isRateBad = options.rate.trim() !== "" && rate === undefined;
  const canStart = Boolean(request.into || request.into_header) && !isRateBad;

  const dryRun = () => {
    setChecked(JSON.stringify(request));
    send.start(source.cluster, { ...request, dry_run: true });
  };
  // The form keeps the cursor, so that it outlasts a resumption that fails.
  const onReport = ({ replay, stop }: SendReport) => {
    if (stop !== "done" && !replay?.cursor) return;
    setStopped(replay);
    setOptions({ ...options, cursor: replay?.cursor ?? "" });
  };
  const total = counts?.total;
  const run = () => {
    const cursor = counts?.replay?.cursor ?? request.cursor;
    setStopped(undefined);
    send.start(
      source.cluster,
      { ...request, cursor, records_per_second: rate },
      { total, onReport },
    );
  };
  const isConfirmable = Boolean(total) || canResume;
  const into = { ...to, topic: request.into ?? "their topics" };
  const label = total
    ? sendLabel("Replay", counted(total, "record"), into, rate && (total / rate) * 1000)
    : sendLabel("Resume", "the replay", into);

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
          hint="Where a stopped replay goes on. Empty starts from the beginning."
          {...bind("cursor")}
        />
      </fieldset>
      <Footer
        cluster={to.cluster}
        send={send}
        unit="Record"
        label={isConfirmable ? label : "Dry run"}
        look={isConfirmable ? "primary" : "accent"}
        onStart={canStart ? (isConfirmable ? run : dryRun) : undefined}
      >
        {counts && <DryRun report={counts} listsTopics={!request.into} />}
        {stopped && canResume && (
          <p>
            Resuming loses nothing, and{" "}
            {stopped.may_repeat > 0
              ? `may send ${counted(stopped.may_repeat, "record")} twice`
              : "repeats nothing"}
            .{" "}
            <LinkButton onClick={() => copy("the cursor", options.cursor)}>
              Copy the cursor
            </LinkButton>
          </p>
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

function DryRun({ report, listsTopics }: { report: SendReport; listsTopics: boolean }) {
  const { total = 0, replay, notices } = report;
  const translated = replay?.translated ?? 0;
  return (
    <div className="send-result" role="status" aria-label="Dry run">
      <Headline>
        {total > 0 ? `${counted(total, "record")} would be copied` : "No record matches"}
      </Headline>
      {Object.entries((listsTopics && replay?.topics) || {}).map(([topic, count]) => (
        <p key={topic}>
          {whole(count)} to {topic}
        </p>
      ))}
      {translated > 0 && <p>{whole(translated)} with the other registry's schema id</p>}
      <Notes notices={notices} />
    </div>
  );
}
