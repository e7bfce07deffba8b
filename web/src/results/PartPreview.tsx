import type { Part } from "../api/types";
import { findSpans, type Span } from "../lib/spans";
import { Marked } from "../ui/Marked";
import { Badge } from "../ui/messages";
import { bytesPreview, marksOf, pairs } from "./row";

/** More than the widest cell shows. */
const SHOWN = 400;
/** How much of the text before a match stays in view. */
const LEAD = 18;

export interface Highlights {
  /** What the kJQ filter looks for. */
  sought?: RegExp;
  /** What is being found among the loaded rows, which comes before all else. */
  finding?: RegExp;
}

function around(part: Part, { sought, finding }: Highlights) {
  const found = finding ? findSpans(part.text, finding, 50) : [];
  if (found.length === 0 && part.excerpt) {
    return { text: part.excerpt.text, marks: pairs(part.excerpt.marks), isCut: true };
  }
  const marks: readonly Span[] = found.length > 0 ? found : marksOf(part, sought);
  return { text: part.text, marks, isCut: false };
}

/** A key or value on one line, starting just before its first match. */
export function PartPreview({ part, ...highlights }: { part: Part } & Highlights) {
  if (part.kind === "null") return <span className="absent">null</span>;
  if (part.text === "") return <span className="absent">empty</span>;
  const trimmed = part.trimmed && <Badge tone="warning">trimmed</Badge>;
  if (part.kind === "bytes") {
    return (
      <>
        {part.error ? <Badge tone="danger">undecodable</Badge> : <Badge>bytes</Badge>}
        {trimmed}
        <span className="muted">{bytesPreview(part.text)}</span>
      </>
    );
  }
  const { text, marks, isCut } = around(part, highlights);
  const first = marks[0]?.[0] ?? 0;
  const start = first > LEAD + 6 ? first - LEAD : 0;
  return (
    <>
      {trimmed}
      {(isCut || start > 0) && <span className="muted">…</span>}
      <Marked text={text} start={start} end={Math.min(text.length, start + SHOWN)} marks={marks} />
    </>
  );
}
