import type { ReactNode } from "react";
import { type Span, spansWithin } from "../lib/spans";

interface Props {
  text: string;
  /** The part of the text to show; all of it by default. */
  start?: number;
  end?: number;
  /** In order, and not overlapping. */
  marks: readonly Span[];
  current?: Span;
}

/** A part of a text, with its matches highlighted. */
export function Marked({ text, start = 0, end = text.length, marks, current }: Props) {
  const pieces: ReactNode[] = [];
  let at = start;
  for (const mark of spansWithin(marks, start, end)) {
    const from = Math.max(mark[0], at);
    const to = Math.min(mark[1], end);
    pieces.push(
      text.slice(at, from),
      <mark key={from} className={mark === current ? "current" : undefined}>
        {text.slice(from, to)}
      </mark>,
    );
    at = to;
  }
  return (
    <>
      {pieces}
      {text.slice(at, end)}
    </>
  );
}
