import { findAmong } from "../api/routes";
import type { Row } from "../api/types";
import { counted } from "../lib/numbers";
import { filtered, inSlices } from "../lib/slices";
import type { Run } from "../run/Run";
import { containsText, partitionId, placesOf } from "./row";

/** Picks some of the loaded rows, and names those that it could not test. */
export type Finder = (
  rows: readonly Row[],
  signal: AbortSignal,
) => Promise<{ rows: readonly Row[]; caveat?: string }>;

/** Rows go to the server in portions, so that building a request is no long task. */
const PORTION = 25_000;

export function textFinder(pattern: RegExp): Finder {
  return async (rows, signal) => {
    const found = await inSlices(
      filtered(rows, (row) => containsText(row, pattern)),
      signal,
    );
    const trimmed = rows.filter(({ key, value }) => key.trimmed || value.trimmed).length;
    const caveat = `${counted(trimmed, "row")} searched only up to the trim`;
    return { rows: found, caveat: trimmed > 0 ? caveat : undefined };
  };
}

/** The server reads the records again and tests them; each is asked about once. */
export function kjqFinder({ cluster, query }: Run, filter: string): Finder {
  const verdicts = new WeakMap<Row, boolean>();
  let untested = 0;
  let reason: string | undefined;
  return async (rows, signal) => {
    const fresh = await inSlices(
      filtered(rows, (row) => !verdicts.has(row)),
      signal,
    );
    for (let start = 0; start < fresh.length; start += PORTION) {
      const portion = fresh.slice(start, start + PORTION);
      const answer = await findAmong(
        cluster,
        { query, filter, rows: placesOf(portion).partitions },
        signal,
      );
      const matches = new Map(answer.matches.map((at) => [partitionId(at), new Set(at.offsets)]));
      for (const row of portion)
        verdicts.set(row, matches.get(partitionId(row))?.has(row.offset) ?? false);
      untested += answer.untested;
      reason ??= answer.reason;
    }
    const found = await inSlices(
      filtered(rows, (row) => verdicts.get(row) === true),
      signal,
    );
    const caveat = `${counted(untested, "row")} could not be tested${reason ? `: ${reason}` : ""}`;
    return { rows: found, caveat: untested > 0 ? caveat : undefined };
  };
}
