import { useCallback } from "react";
import { describeEncoding, listFormats, rankSubjects } from "../api/routes";
import type { Encoding, PartName, Schemas } from "../api/types";
import { useClusterFact } from "../lib/cache";
import { type Loaded, useAsync, useSettled } from "../lib/useAsync";
import { LinkButton } from "../ui/Button";
import { ComboField } from "../ui/ComboField";
import { SelectField } from "../ui/fields";
import { Reason } from "../ui/messages";
import type { Destination } from "./panels";

const TYPING_MS = 250;

const RELATIONS = {
  topic: "this topic",
  record: "record",
  other_topic: "another topic",
  other: "other",
};

export type Subjects = Loaded<Schemas["RankedSubjects"]>;

/** The subjects that could encode a part, the likeliest first. */
export function useSubjects({ cluster, topic }: Destination, part: PartName): Subjects {
  const settled = useSettled(topic, TYPING_MS);
  const load = useCallback(
    (cluster: string) => rankSubjects(cluster, settled, part),
    [settled, part],
  );
  const subjects = useClusterFact(load, cluster);
  return settled === topic ? subjects : { retry: subjects.retry };
}

interface Props {
  to: Destination;
  part: PartName;
  subjects: Subjects;
  encoding: Encoding;
  /** What the format `auto` is called, and what an empty subject stands for. */
  auto: [format: string, subject: string];
  onChange: (encoding: Encoding) => void;
  onExample?: (text: string) => void;
}

/** The format of a key or a value, with its subject and its message type if it has them. */
export function EncodingFields({ to, part, subjects, encoding, auto, onChange, onExample }: Props) {
  const { format = "auto", subject = "", version } = encoding;
  const { schemaless = [], by_schema = [] } = useClusterFact(listFormats, to.cluster).value ?? {};
  const ranked = subjects.value?.subjects ?? [];
  const bySchema = by_schema.includes(format) || (format === "auto" && subject !== "");
  const { value: schema, error } = useDescription(to, part, bySchema ? encoding : undefined);
  const name = part === "key" ? "Key" : "Value";
  const hasSubject = (bySchema || format === "auto") && (ranked.length > 0 || subject !== "");
  const choices = [
    ...(format === "auto" || ranked.length > 0 || !onExample ? [["auto", auto[0]] as const] : []),
    ...[...schemaless, ...by_schema].map((name) => [name, name] as const),
  ];
  const setFormat = (format: string) => {
    const own = ranked.find(({ relation }) => relation === "topic")?.name;
    const takesSubject = by_schema.includes(format) || (format === "auto" && onExample);
    onChange({ format, subject: takesSubject ? subject || own : undefined });
  };
  const failure = error ?? (format === "auto" ? subjects.error : undefined);
  return (
    <>
      <div className="encoding">
        <SelectField
          label={`${name} format`}
          choices={choices}
          value={format}
          onChange={setFormat}
        />
        {hasSubject && (
          <ComboField
            label={`${name} subject`}
            placeholder={auto[1]}
            options={ranked.map(({ name, relation }) => ({ name, note: RELATIONS[relation] }))}
            value={subject}
            onChange={(subject) => onChange({ format, subject: subject.trim() || undefined })}
          />
        )}
      </div>
      {schema && schema.message_types.length > 1 && (
        <SelectField
          label={`${name} message type`}
          choices={schema.message_types.map((type) => [type, type])}
          value={schema.message_type ?? ""}
          onChange={(message_type) => onChange({ ...encoding, message_type })}
        />
      )}
      {failure && <Reason text={failure.message} />}
      {schema && (
        <p className="inline field-hint">
          Written as {schema.format}
          {schema.schema_id !== undefined &&
            ` by schema ${schema.schema_id}, ${version ? `version ${version}` : "the latest version"}`}
          {onExample && schema.example && (
            <LinkButton className="push" onClick={() => onExample(schema.example ?? "")}>
              Fill in an example
            </LinkButton>
          )}
        </p>
      )}
    </>
  );
}

function useDescription({ cluster, topic }: Destination, part: PartName, encoding?: Encoding) {
  const asked = encoding && JSON.stringify([topic, encoding]);
  const settled = useSettled(asked, TYPING_MS);
  const load = useCallback(() => {
    const [topic, encoding] = JSON.parse(settled ?? "");
    return describeEncoding(cluster, topic, part, encoding);
  }, [cluster, part, settled]);
  return useAsync(asked && asked === settled ? load : undefined);
}
