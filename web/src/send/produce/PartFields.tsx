import type { Encoding, PartName } from "../../api/types";
import { Lines } from "../../json/lines";
import { inSlices } from "../../lib/slices";
import { LinkButton } from "../../ui/Button";
import { Check } from "../../ui/fields";
import { Badge, Reason } from "../../ui/messages";
import { EncodingFields, type Subjects } from "../EncodingFields";
import type { Destination } from "../panels";
import { isEdited, type Typed } from "./draft";
import { TextEditor } from "./TextEditor";

const WORDS = {
  key: { name: "Key", ifNull: "Null. Type to give the record a key." },
  value: { name: "Value", ifNull: "Null: on a compacted topic, a tombstone that deletes its key." },
};

/** The one that was chosen; or else the topic's own subject, once it is known that it has one. */
export function encodingOf({ encoding }: Typed, { value }: Subjects): Encoding {
  const own = value?.subjects.find(({ relation }) => relation === "topic");
  return (
    encoding ?? (value && !own ? { format: "string" } : { format: "auto", subject: own?.name })
  );
}

interface Props {
  to: Destination;
  part: PartName;
  subjects: Subjects;
  typed: Typed;
  original: Typed | undefined;
  error: string | undefined;
  onChange: (typed: Typed) => void;
}

/** A key or a value: its text, and how that becomes bytes. */
export function PartFields({ to, part, subjects, typed, original, error, onChange }: Props) {
  const { name, ifNull } = WORDS[part];
  const setText = (text: string) => onChange({ ...typed, text, isNull: false });
  // Only what the server gave is known to be JSON.
  const { text } = typed;
  const isJson = !typed.isNull && text === original?.text && original.encoding?.format !== "string";
  const canLayOut = isJson && /^[[{][^\n]+$/.test(text);
  const layOut = async () => {
    const lines = await inSlices(Lines.ofJson(text, Infinity, false));
    setText(await inSlices(lines.text()));
  };
  return (
    <div className="part typed">
      <div className="inline">
        <h2 className="caption">{name}</h2>
        {original && !isEdited(typed, original) && !typed.isNull && <Badge>original bytes</Badge>}
        {original && isEdited(typed, original) && (
          <>
            <Badge tone="warning">edited</Badge>
            <LinkButton aria-label={`Revert the ${part}`} onClick={() => onChange(original)}>
              Revert
            </LinkButton>
          </>
        )}
        {canLayOut && <LinkButton onClick={layOut}>Lay out</LinkButton>}
        <Check checked={typed.isNull} onChange={(isNull) => onChange({ ...typed, isNull })}>
          Null {part}
        </Check>
      </div>
      <TextEditor
        label={name}
        isTall={part === "value"}
        placeholder={typed.isNull ? ifNull : "Empty: zero bytes, which is not null."}
        takesFocus={part === "value" && !original && to.topic !== ""}
        value={typed.isNull ? "" : typed.text}
        isInvalid={Boolean(error)}
        onChange={setText}
      />
      <div aria-live="polite">{error && <Reason text={error} />}</div>
      {(!typed.isNull || encodingOf(typed, subjects).subject) && (
        <EncodingFields
          {...{ to, part, subjects }}
          auto={["Schema Registry", "Choose a subject"]}
          encoding={encodingOf(typed, subjects)}
          onChange={(encoding) => onChange({ ...typed, encoding })}
          onExample={setText}
        />
      )}
    </div>
  );
}
