import { Plus, X } from "lucide-react";
import { Button, IconButton } from "../../ui/Button";
import { Check, Input } from "../../ui/fields";
import { Badge, Reason } from "../../ui/messages";
import { type Header, newHeader } from "./draft";

interface Props {
  headers: Header[];
  error: string | undefined;
  onChange: (headers: Header[]) => void;
}

/** In order. Names may repeat. */
export function HeaderFields({ headers, error, onChange }: Props) {
  return (
    <div className="part">
      <div className="inline">
        <h2 className="caption">Headers</h2>
        <Button
          look="quiet"
          className="push"
          icon={Plus}
          onClick={() => onChange([...headers, newHeader()])}
        >
          Add header
        </Button>
      </div>
      {headers.map((header, at) => {
        const { id, name, value } = header;
        const edit = (changes: Partial<Header>) =>
          onChange(headers.with(at, { ...header, ...changes }));
        const format = value.encoding?.format ?? "string";
        return (
          <fieldset key={id} className="inline header-row" aria-label={`Header ${at + 1}`}>
            <Input
              className="mono"
              aria-label="Header name"
              placeholder="Name"
              autoFocus={id < 0 && name === ""}
              value={name}
              onChange={(name) => edit({ name })}
            />
            <Input
              className="mono"
              aria-label="Header value"
              placeholder={value.isNull ? "Null" : "Empty"}
              value={value.isNull ? "" : value.text}
              onChange={(text) => edit({ value: { ...value, text, isNull: false } })}
            />
            {format !== "string" && <Badge>{format}</Badge>}
            <Check
              checked={value.isNull}
              onChange={(isNull) => edit({ value: { ...value, isNull } })}
            >
              Null
            </Check>
            <IconButton
              label="Remove the header"
              icon={X}
              onClick={() => onChange(headers.toSpliced(at, 1))}
            />
          </fieldset>
        );
      })}
      {error && <Reason text={error} />}
    </div>
  );
}
