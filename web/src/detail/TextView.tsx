import { ChevronDown, ChevronUp, Copy } from "lucide-react";
import { type ReactNode, useCallback, useMemo, useState } from "react";
import type { TextStyle } from "../display/settings";
import { Lines } from "../json/lines";
import { whole } from "../lib/numbers";
import { inSlices } from "../lib/slices";
import { findSpans, literalPattern, MAX_MARKS, type Span } from "../lib/spans";
import { useWork } from "../lib/useAsync";
import { IconButton } from "../ui/Button";
import { Input } from "../ui/fields";
import { Blank } from "../ui/messages";
import { copy } from "../ui/toast";
import { LineList } from "./LineList";

/** Up to this length the browser wraps the text; longer text is broken into short lines. */
const WRAPS_UP_TO = 30_000;
const BROKEN_AT = 100;

interface Props {
  label: string;
  text: string;
  isJson: boolean;
  /** The text is only the start of the whole. */
  isCut: boolean;
  style: TextStyle;
  /** Where the search matched. */
  marks: readonly Span[];
  /** The kJQ path of the whole, if its fields can be filtered on. */
  root?: string;
  /** Facts about the text, shown beside the find box. */
  children?: ReactNode;
}

/** A text of any size, laid out, with a way to find in it and to step through the matches. */
export function TextView({
  label,
  text,
  isJson,
  isCut,
  style,
  marks: given,
  root,
  children,
}: Props) {
  const isBroken = text.length > WRAPS_UP_TO;
  const isLaidOut = isJson && style !== "raw";
  const lines = useWork(
    useCallback(() => {
      const width = isBroken ? BROKEN_AT : Infinity;
      return isLaidOut ? Lines.ofJson(text, width, style === "sorted") : Lines.ofText(text, width);
    }, [text, isBroken, isLaidOut, style]),
  );

  const [finding, setFinding] = useState("");
  const marks = useMemo(() => {
    const pattern = literalPattern(finding);
    return pattern ? findSpans(text, pattern) : given;
  }, [text, finding, given]);
  const [stepped, setStepped] = useState({ marks, at: 0 });
  const at = stepped.marks === marks ? stepped.at : 0;
  const step = (by: number) =>
    setStepped({ marks, at: (at + by + marks.length) % marks.length || 0 });

  return (
    <>
      <div className="detail-tools">
        <Input
          aria-label={`Find in ${label}`}
          placeholder={`Find in ${label}`}
          value={finding}
          onChange={setFinding}
          onKeyDown={(event) => event.key === "Enter" && step(event.shiftKey ? -1 : 1)}
        />
        <span className="muted" role="status">
          {marks.length > 0 &&
            `${whole(at + 1)} of ${whole(marks.length)}${marks.length === MAX_MARKS ? "+" : ""}`}
          {marks.length === 0 && finding && "not found"}
        </span>
        {marks.length > 1 && (
          <span className="pager">
            <IconButton label="Previous match" icon={ChevronUp} onClick={() => step(-1)} />
            <IconButton label="Next match" icon={ChevronDown} onClick={() => step(1)} />
          </span>
        )}
        {marks.length <= 1 && children}
        {!isCut && lines && (
          <IconButton
            label="Copy as shown"
            icon={Copy}
            onClick={() => copy(`the ${label}`, isLaidOut ? inSlices(lines.text()) : text)}
          />
        )}
      </div>
      {lines ? (
        <LineList current={marks[at]} {...{ label, lines, marks, isBroken, isCut, root }} />
      ) : (
        <Blank title="Laying it out" />
      )}
    </>
  );
}
