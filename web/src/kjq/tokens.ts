// Only for colours and completion. The server alone parses and evaluates kJQ.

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
