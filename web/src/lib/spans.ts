/** A part of a string: its first UTF-16 unit, and the one after its last. */
export type Span = readonly [start: number, end: number];

/** The most matches that are marked in one text, here as by the server. */
export const MAX_MARKS = 1000;

export const NO_SPANS: readonly Span[] = [];

/** The first index below `length` at which `reached` holds, given that it then holds for good. */
export function bisect(length: number, reached: (index: number) => boolean): number {
  let [low, high] = [0, length];
  while (low < high) {
    const middle = (low + high) >>> 1;
    if (reached(middle)) high = middle;
    else low = middle + 1;
  }
  return low;
}

/** Those of the ordered `spans` that overlap a part of the string. */
export function spansWithin(spans: readonly Span[], start: number, end: number): Span[] {
  return spans.slice(
    bisect(spans.length, (index) => (spans[index] as Span)[1] > start),
    bisect(spans.length, (index) => (spans[index] as Span)[0] >= end),
  );
}

/** A pattern for `text` as it stands, in either case; `undefined` if it is empty. */
export function literalPattern(text: string): RegExp | undefined {
  return text ? new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"), "gi") : undefined;
}

export function findSpans(text: string, pattern: RegExp): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (spans.push([index, index + found.length]) >= MAX_MARKS) break;
  }
  return spans;
}
