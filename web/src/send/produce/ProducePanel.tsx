import { ChevronLeft, ChevronRight } from "lucide-react";
import { type KeyboardEvent, useState } from "react";
import type { PartName, Place, Schemas } from "../../api/types";
import { LoadFailure } from "../../detail/BytesPanel";
import { counted, whole } from "../../lib/numbers";
import { IconButton } from "../../ui/Button";
import { Blank, Reason } from "../../ui/messages";
import { useSubjects } from "../EncodingFields";
import { Footer, useIsReadOnly } from "../Footer";
import { DestinationFields } from "../fields";
import type { Originals, Panel } from "../panels";
import { useMistake, useSend } from "../useSend";
import { sendLabel } from "../words";
import { BLANK_DRAFT, changesOf, draftOf, isEdited, templateOf } from "./draft";
import { HeaderFields } from "./HeaderFields";
import { countsOf, firstOptions, OptionFields, partitionOf, settingsOf } from "./Options";
import { encodingOf, PartFields } from "./PartFields";
import { Templates } from "./Templates";
import { type Edit, useDrafts } from "./useDrafts";

const PARTS = ["key", "value"] as const;
const MARKED_PARTS = [...PARTS, "header", "timestamp"];

/** Sends a typed record, or records from a search as they are or with changes. */
export function ProducePanel({ panel, originals }: { panel: Panel; originals?: Originals }) {
  const { to } = panel;
  const drafts = useDrafts(originals);
  const { at, place, current, edit } = drafts;
  const [options, setOptions] = useState(() => firstOptions(!originals));
  const subjects = { key: useSubjects(to, "key"), value: useSubjects(to, "value") };
  const send = useSend("produce", panel.id);
  const isReadOnly = useIsReadOnly(to.cluster);

  const recordOf = (edit: Edit | undefined, original: Place | undefined): Schemas["NewRecord"] => {
    const placed = { original, partition: partitionOf(options, original?.partition) };
    if (!edit) return placed;
    const encoded = (part: PartName) => {
      const typed = edit.draft[part];
      if (!isEdited(typed, edit.original?.[part])) return typed;
      const encoding = encodingOf(typed, subjects[part]);
      // Another registry numbers its versions in its own way.
      const isForeign = originals && originals.cluster !== to.cluster;
      return { ...typed, encoding: isForeign ? { ...encoding, version: undefined } : encoding };
    };
    const draft = { ...edit.draft, key: encoded("key"), value: encoded("value") };
    return { ...placed, ...changesOf(draft, edit.original) };
  };
  const records = (originals?.places ?? [undefined]).map((place, at) =>
    recordOf(drafts.edits[at], place),
  );
  const source = originals && { cluster: originals.cluster, query: originals.query };
  const request = { topic: to.topic, source, ...settingsOf(options) };
  const lacksSubject = records
    .flatMap(({ key, value }) => [key?.encoding, value?.encoding])
    .some((encoding) => encoding?.format === "auto" && !encoding.subject);
  const isComplete = to.topic !== "" && !lacksSubject && !isReadOnly;
  const isWorthChecking = isComplete && current && current.draft !== BLANK_DRAFT;
  const mistake = useMistake(
    "produce",
    to.cluster,
    isWorthChecking ? { ...request, records: [recordOf(current, place)] } : undefined,
  );
  const errorOf = (part: string) => (mistake?.part === part ? mistake.message : undefined);

  const { copies, delay_ms } = countsOf(options);
  const count = records.length * (copies ?? 1);
  const canSend = isComplete && copies !== undefined && delay_ms !== undefined && !send.isRunning;
  const start = canSend
    ? () => send.start(to.cluster, { ...request, records, copies, delay_ms })
    : undefined;
  const onKeyDown = (event: KeyboardEvent) => {
    // Keys also bubble here from the menus and dialogs that the panel opens.
    const isOwn = event.currentTarget.contains(event.target as Node);
    if (event.key === "Enter" && (event.ctrlKey || event.metaKey) && isOwn && !event.repeat)
      start?.();
  };

  return (
    <>
      {/* biome-ignore lint/a11y/noStaticElementInteractions: it hears the keys of its fields */}
      <div className="dock-body" onKeyDown={onKeyDown}>
        <div className="inline with-templates">
          <DestinationFields panel={panel} />
          {current && (
            <Templates
              current={() => templateOf(current.draft)}
              onLoad={originals ? undefined : (template) => edit(draftOf(template))}
            />
          )}
        </div>
        {place && <Origin place={place} at={at} count={records.length} onTurn={drafts.setAt} />}
        {current ? (
          <>
            {PARTS.map((part) => (
              <PartFields
                key={`${part} ${at}`}
                {...{ to, part }}
                subjects={subjects[part]}
                typed={current.draft[part]}
                original={current.original?.[part]}
                error={errorOf(part)}
                onChange={(typed) => edit({ [part]: typed })}
              />
            ))}
            <HeaderFields
              headers={current.draft.headers}
              error={errorOf("header")}
              onChange={(headers) => edit({ headers })}
            />
          </>
        ) : drafts.error ? (
          <LoadFailure what="record" error={drafts.error} retry={drafts.retry} />
        ) : (
          <Blank title="Reading the record" />
        )}
        <OptionFields
          {...{ to, originals, options }}
          timestampError={errorOf("timestamp")}
          onChange={setOptions}
        />
      </div>
      <Footer
        cluster={to.cluster}
        send={send}
        unit="Record"
        label={sendLabel("Send", counted(count, "record"), to, (count - 1) * (delay_ms ?? 0))}
        onStart={start}
      >
        {mistake && !MARKED_PARTS.includes(mistake.part ?? "") && <Reason text={mistake.message} />}
        {lacksSubject && (subjects.value.value || subjects.value.error) && (
          <p className="field-hint">Choose a subject, or another format.</p>
        )}
      </Footer>
    </>
  );
}

interface OriginProps {
  place: Place;
  at: number;
  count: number;
  onTurn: (at: number) => void;
}

function Origin({ place: { topic, partition, offset }, at, count, onTurn }: OriginProps) {
  return (
    <div className="inline">
      {count > 1 && (
        <span className="inline pager">
          <IconButton
            label="Previous record"
            icon={ChevronLeft}
            disabled={at === 0}
            onClick={() => onTurn(at - 1)}
          />
          {whole(at + 1)} of {whole(count)}
          <IconButton
            label="Next record"
            icon={ChevronRight}
            disabled={at === count - 1}
            onClick={() => onTurn(at + 1)}
          />
        </span>
      )}
      <span className="field-hint">
        From {topic} · partition {partition} · offset {offset}
      </span>
    </div>
  );
}
