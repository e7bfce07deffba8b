import type { Row } from "../api/types";

const [SECOND, MINUTE, HOUR, DAY] = [1000, 60_000, 3_600_000, 86_400_000];
const STEPS = [
  ...[1, 2, 5, 10, 20, 50, 100, 200, 500],
  ...[1, 2, 5, 10, 15, 30].map((count) => count * SECOND),
  ...[1, 2, 5, 10, 15, 30].map((count) => count * MINUTE),
  ...[1, 2, 3, 6, 12].map((count) => count * HOUR),
  ...[1, 2, 7, 30].map((count) => count * DAY),
];

export interface Histogram {
  /** When the first bar begins. */
  start: number;
  /** How long each bar is, in milliseconds. */
  step: number;
  counts: number[];
  /** The ends of what has been read. */
  oldest: number;
  newest: number;
}

/**
 * Counts rows in about `bars` round intervals, which span the window too, and the times that were
 * `passed` without a match. Zero and absent times are left out, or they would squeeze all others
 * into one bar.
 */
export function histogramOf(
  rows: readonly Row[],
  window: { from?: number; to?: number },
  bars: number,
  passed: (number | undefined)[] = [],
): Histogram | undefined {
  // A batch may begin before the window.
  const inWindow = (time: number) => time >= (window.from || 1) && time < (window.to ?? Infinity);
  const times = passed.filter((time) => time !== undefined).filter(inWindow);
  let [oldest, newest] = [Math.min(...times), Math.max(...times)];
  for (const { timestamp } of rows) {
    if (!timestamp) continue;
    if (timestamp < oldest) oldest = timestamp;
    if (timestamp > newest) newest = timestamp;
  }
  if (oldest > newest) return undefined;

  const first = Math.min(oldest, window.from || oldest);
  const last = Math.max(newest, Math.min((window.to ?? 0) - 1, Date.now()));
  const least = (last - first + 1) / bars;
  const step = STEPS.find((step) => step >= least) ?? Math.ceil(least / DAY) * DAY;
  const start = Math.floor(first / step) * step;
  const counts = new Array<number>(Math.floor((last - start) / step) + 1).fill(0);
  for (const { timestamp } of rows) {
    if (timestamp) (counts[Math.floor((timestamp - start) / step)] as number)++;
  }
  return { start, step, counts, oldest, newest };
}
