import type { Part, Row } from "../api/types";

/** A repeatable source of whole numbers below a bound. */
export function seeded(seed: number): (below: number) => number {
  let state = seed * 7919;
  return (below) => {
    state = (state * 48_271) % 2_147_483_647;
    return state % below;
  };
}

export function part(text: string, kind: Part["kind"] = "text"): Part {
  return { kind, text, format: kind, size: text.length };
}

export function row(changes: Partial<Row> = {}): Row {
  const place = { topic: "t", partition: 0, offset: "0", timestamp: 1 };
  return { ...place, size: 0, key: part("", "null"), value: part(""), headers: [], ...changes };
}
