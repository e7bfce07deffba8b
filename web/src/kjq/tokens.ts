// Only for colours and highlights. The server alone parses and evaluates kJQ.

export interface Token {
  kind: "name" | "text" | "number" | "word";
  start: number;
  end: number;
}

const STRING = String.raw`"(?:[^"\\]|\\.)*"`;
const TOKEN = new RegExp(
  [
    String.raw`(?<name>\.(?:${STRING}|[\p{L}_][\p{L}\p{N}_/-]*)?)`,
    String.raw`(?<text>${STRING}?|:[\p{L}_][\p{L}\p{N}_/-]*)`,
    String.raw`(?<number>\d+(?:\.\d+)?(?:[eE][+-]?\d+)?)`,
    String.raw`(?<word>#?[\p{L}_][\p{L}\p{N}_-]*)`,
  ].join("|"),
  "gu",
);
const KINDS = ["name", "text", "number", "word"] as const;

export function tokensOf(source: string): Token[] {
  return [...source.matchAll(TOKEN)].map(({ index, 0: text, groups }) => ({
    kind: KINDS.find((kind) => groups?.[kind]) ?? "word",
    start: index,
    end: index + text.length,
  }));
}

/** The texts that a filter looks for, spelt as in JSON, to point them out in its matches. */
export function soughtTexts(filter: string): string[] {
  const asksForIt = /(==|(contains|startswith|endswith)\s*\()\s*$/;
  return tokensOf(filter)
    .filter(({ kind, start }) => kind === "text" && filter[start] === '"')
    .filter(({ start }) => asksForIt.test(filter.slice(0, start)))
    .map(({ start, end }) => filter.slice(start + 1, end - 1))
    .filter(Boolean);
}
