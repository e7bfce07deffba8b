import type { Part, Row } from "../api/types";

/** JSON goes in as it was sent, since parsing it would round its numbers. */
export function partJson({ kind, text }: Part): string {
  if (kind === "null") return "null";
  return kind === "json" ? text : JSON.stringify(text);
}

function partMembers(name: string, part: Part): string[] {
  const members = [
    `"${name}":${partJson(part)}`,
    `"${name}_format":${JSON.stringify(part.format)}`,
  ];
  if (part.error) members.push(`"${name}_error":${JSON.stringify(part.error)}`);
  return members;
}

/** An untrimmed record, with the member names of the command line's JSON output. */
export function recordJson(row: Row): string {
  const headers = row.headers.map(({ name, value }) => {
    const format = value.kind === "bytes" ? ',"format":"base64"' : "";
    return `{"key":${JSON.stringify(name)},"value":${partJson(value)}${format}}`;
  });
  const members = [
    `"topic":${JSON.stringify(row.topic)}`,
    `"partition":${row.partition}`,
    `"offset":${row.offset}`,
    `"timestamp":${row.timestamp_text ?? row.timestamp}`,
    ...partMembers("key", row.key),
    ...partMembers("value", row.value),
    `"headers":[${headers.join(",")}]`,
  ];
  return `{${members.join(",")}}`;
}
