import type { Part, Place, Places, Row, Schemas } from "../api/types";
import { findSpans, NO_SPANS, type Span } from "../lib/spans";

export function placeId({ topic, partition, offset }: Place): string {
  return `${topic}:${partition}:${offset}`;
}

export function partitionId({ topic, partition }: Place | Places): string {
  return `${topic}:${partition}`;
}

/** The rows' offsets by partition, and for each row the index of its partition. */
export function placesOf(rows: readonly Row[]): Schemas["ExportRows"] {
  const partitions: Places[] = [];
  const indexes = new Map<string, number>();
  const order = rows.map((row) => {
    const { topic, partition, offset } = row;
    const id = partitionId(row);
    const index = indexes.get(id) ?? partitions.push({ topic, partition, offsets: [] }) - 1;
    indexes.set(id, index);
    partitions[index]?.offsets.push(offset);
    return index;
  });
  return { partitions, order };
}

export function isAt(row: Place, place: Place | undefined): boolean {
  return (
    row.offset === place?.offset && row.partition === place.partition && row.topic === place.topic
  );
}

/** The server sends spans as start, end, start, end. */
export function pairs(flat: number[] | undefined): readonly Span[] {
  if (!flat?.length) return NO_SPANS;
  return Array.from({ length: flat.length / 2 }, (_, at) => [
    flat[2 * at] ?? 0,
    flat[2 * at + 1] ?? 0,
  ]);
}

/** Where `finding` occurs in a part; if nowhere, where the search matched. */
export function marksOf(part: Part, finding: RegExp | undefined): readonly Span[] {
  const found = finding ? findSpans(part.text, finding) : [];
  return found.length > 0 ? found : pairs(part.marks);
}

export function containsText(row: Row, pattern: RegExp): boolean {
  const has = (text: string | null) => text !== null && text.search(pattern) >= 0;
  const partHas = (part: Part) =>
    has(part.kind === "bytes" ? atob(wholeGroups(part.text)) : part.text);
  return (
    partHas(row.key) ||
    partHas(row.value) ||
    row.headers.some(({ name, value }) => has(name) || partHas(value)) ||
    (row.cells?.some(has) ?? false)
  );
}

/** Trimming may cut base64 within a group of four. */
function wholeGroups(base64: string): string {
  return base64.slice(0, base64.length - (base64.length % 4));
}

export function hex(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) => byte.toString(16).padStart(2, "0")).join(" ");
}

export function printable(bytes: Uint8Array): string {
  return Array.from(bytes, (byte) =>
    byte >= 32 && byte < 127 ? String.fromCharCode(byte) : "·",
  ).join("");
}

/** The first bytes of a binary part: as text if that is what most of them are, else in hex. */
export function bytesPreview(base64: string): string {
  const bytes = Uint8Array.from(atob(wholeGroups(base64.slice(0, 320))), (char) =>
    char.charCodeAt(0),
  );
  const text = printable(bytes);
  return text.replaceAll("·", "").length >= 0.8 * text.length ? text : hex(bytes.subarray(0, 80));
}

/** `avro 17` */
export function formatLabel({ format, schema_id }: Part): string {
  return schema_id ? `${format} ${schema_id.slice(0, 8)}` : format;
}
