import type { Coverage, Progress } from "../api/types";

import { compareDigits } from "../lib/numbers";

export const NO_PROGRESS: Progress = {
  scanned: 0,
  matched: 0,
  undecodable: 0,
  unanswered: 0,
  total: 0,
  covered: 0,
  remaining: 0,
  bytes: 0,
  elapsed_ms: 0,
};

const COUNTS = ["scanned", "matched", "undecodable", "unanswered", "covered"] as const;

function withCounts<T extends Progress | Coverage>(latest: T, other: T | undefined): T {
  const sum = { ...latest };
  for (const name of COUNTS) sum[name] += other?.[name] ?? 0;
  return sum;
}

function addCoverage(latest: Coverage, other: Coverage | undefined): Coverage {
  if (!other) return latest;
  const start = compareDigits(other.start, latest.start) < 0 ? other.start : latest.start;
  const end = compareDigits(other.end, latest.end) > 0 ? other.end : latest.end;
  return { ...withCounts(latest, other), start, end };
}

/** The server counts each request apart. The counts add up; the position is that of `latest`. */
export function addProgress(latest: Progress, other: Progress): Progress {
  const place = ({ topic, partition }: Coverage) => `${topic}:${partition}`;
  const others = new Map(other.partitions?.map((coverage) => [place(coverage), coverage]));
  return {
    ...withCounts(latest, other),
    total: latest.total + other.covered,
    bytes: latest.bytes + other.bytes,
    elapsed_ms: latest.elapsed_ms + other.elapsed_ms,
    partitions: latest.partitions?.map((coverage) =>
      addCoverage(coverage, others.get(place(coverage))),
    ),
  };
}

/** Until the whole range is read, at the speed so far; `undefined` while that is too early to say. */
export function millisLeft({ covered, remaining, elapsed_ms }: Progress): number | undefined {
  return covered > 0 && elapsed_ms >= 300 ? (remaining / covered) * elapsed_ms : undefined;
}
