import { useCallback, useState } from "react";
import { readSchema } from "../api/routes";
import type { PartName, Row } from "../api/types";
import { NO_SPANS } from "../lib/spans";
import { useAsync } from "../lib/useAsync";
import { SelectField } from "../ui/fields";
import { Badge, Blank } from "../ui/messages";
import { LoadFailure, PARTS } from "./BytesPanel";
import { TextView } from "./TextView";

/** The registry's schema of the value or the key, and those that it refers to. */
export function SchemaPanel({ cluster, row }: { cluster: string; row: Row }) {
  const [chosen, setChosen] = useState("");
  const parts = PARTS.filter(([name]) => row[name].schema_id);
  const [chosenPart, reference] = chosen.split(/ (.*)/);
  const name: PartName =
    parts.find(([name]) => name === chosenPart)?.[0] ?? parts[0]?.[0] ?? "value";
  const id = row[name].schema_id ?? "";
  const {
    value: schema,
    error,
    retry,
  } = useAsync(
    useCallback(() => readSchema(cluster, id, row.topic, name), [cluster, id, row.topic, name]),
  );

  const references = schema?.references ?? [];
  const choices = [
    ...parts.map(([part, label]) => [part, `${label}: schema ${row[part].schema_id}`] as const),
    ...references.map((other) => [`${name} ${other.name}`, `Reference: ${other.name}`] as const),
  ];
  const referred = references.find((other) => other.name === reference);
  const text = referred?.text ?? schema?.text;
  return (
    <>
      {choices.length > 1 && (
        <div className="schema-choice">
          <SelectField
            label="Schema"
            choices={choices}
            value={referred ? chosen : name}
            onChange={setChosen}
          />
        </div>
      )}
      {error && <LoadFailure what="schema" error={error} retry={retry} />}
      {!error && text === undefined && <Blank title="Reading the schema" />}
      {text !== undefined && (
        <TextView
          label="schema"
          text={text}
          isJson={/^\s*[[{]/.test(text)}
          isCut={false}
          style="pretty"
          marks={NO_SPANS}
        >
          <Badge>
            {schema?.kind.toLowerCase()} {id}
          </Badge>
        </TextView>
      )}
    </>
  );
}
