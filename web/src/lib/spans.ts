/** A part of a string: its first UTF-16 unit, and the one after its last. */
export type Span = readonly [start: number, end: number];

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

/** A pattern for any of `texts` as it stands; `undefined` if there is none. */
export function literalPattern(texts: string[], ignoreCase: boolean): RegExp | undefined {
  const escaped = texts.filter(Boolean).map((text) => text.replace(/[\\^$.*+?()[\]{}|]/g, "\\$&"));
  return escaped.length > 0 ? new RegExp(escaped.join("|"), ignoreCase ? "gi" : "g") : undefined;
}

export function findSpans(text: string, pattern: RegExp, limit: number): Span[] {
  const spans: Span[] = [];
  for (const { index, 0: found } of text.matchAll(pattern)) {
    if (spans.push([index, index + found.length]) >= limit) break;
  }
  return spans;
}
