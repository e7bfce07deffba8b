import type { Part } from "../api/types";

import { Marked } from "../ui/Marked";
import { Badge } from "../ui/messages";
import { bytesPreview, marksOf, pairs } from "./row";

/** More than the widest cell shows. */
const SHOWN = 400;
/** How much of the text before a match stays in view. */
const LEAD = 20;

interface Props {
  part: Part;
  /** What is being found among the loaded rows. It is shown in place of the search's match. */
  finding?: RegExp;
}

function around({ part, finding }: Props) {
  const isFound = finding && part.text.search(finding) >= 0;
  if (part.excerpt && !isFound) {
    return { text: part.excerpt.text, marks: pairs(part.excerpt.marks), isCut: true };
  }
  return { text: part.text, marks: marksOf(part, finding), isCut: false };
}

/** A little before a match: where its JSON member or an earlier word begins, if one does. */
function startBefore(text: string, match: number, isCut: boolean): number {
  if (match <= LEAD && !isCut) return 0;
  const from = Math.max(0, match - LEAD);
  const lead = text.slice(from, match);
  const member = Math.max(lead.lastIndexOf(',"'), lead.lastIndexOf('{"'));
  return from + 1 + (member >= 0 ? member : lead.indexOf(" "));
}

/** A key or value on one line, starting just before its first match. */
export function PartPreview({ part, finding }: Props) {
  if (part.format === "withheld")
    return (
      <Badge tone="warning" title={part.error}>
        withheld
      </Badge>
    );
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
  const { text, marks, isCut } = around({ part, finding });
  const start = startBefore(text, marks[0]?.[0] ?? 0, isCut);
  return (
    <>
      {part.format === "masked" && <Badge tone="warning">masked</Badge>}
      {trimmed}
      {(isCut || start > 0) && <span className="muted">…</span>}
      <Marked text={text} start={start} end={Math.min(text.length, start + SHOWN)} marks={marks} />
    </>
  );
}
