import { useEffect, useRef, useState } from "react";
import { detailOf } from "../api/http";
import type { ApiError, Row } from "../api/types";
import { inSlices, sorted } from "../lib/slices";
import type { Finder } from "./finding";
import type { Compare } from "./sorting";

export interface Arranged {
  rows: readonly Row[];
  busy: boolean;
  caveat?: string;
  error?: ApiError;
}

interface Result extends Omit<Arranged, "busy"> {
  source: readonly Row[];
  finder?: Finder;
  compare?: Compare;
}

async function arrange(
  source: readonly Row[],
  signal: AbortSignal,
  finder?: Finder,
  compare?: Compare,
) {
  const found = finder ? await finder(source, signal) : { rows: source };
  return compare ? { ...found, rows: await inSlices(sorted(found.rows, compare), signal) } : found;
}

/**
 * The rows that the finder picks, sorted. The last arrangement stays in view until the next is
 * ready. New rows wait for the one under way, since in a stream none would otherwise finish.
 */
export function useArranged(rows: readonly Row[], finder?: Finder, compare?: Compare): Arranged {
  const [result, setResult] = useState<Result>();
  const worker = useRef<(rows: readonly Row[]) => void>(undefined);

  useEffect(() => {
    if (!finder && !compare) return setResult(undefined);
    const controller = new AbortController();
    const { signal } = controller;
    let waiting: readonly Row[] | undefined;
    let isWorking = false;
    worker.current = async (latest) => {
      waiting = latest;
      if (isWorking) return;
      isWorking = true;
      while (waiting && !signal.aborted) {
        const source: readonly Row[] = waiting;
        waiting = undefined;
        const outcome = await arrange(source, signal, finder, compare).catch((error) => ({
          rows: source,
          error: detailOf(error),
        }));
        if (!signal.aborted) setResult({ ...outcome, source, finder, compare });
      }
      isWorking = false;
    };
    return () => controller.abort();
  }, [finder, compare]);

  useEffect(() => {
    if (finder || compare) worker.current?.(rows);
  }, [rows, finder, compare]);

  if ((!finder && !compare) || rows.length === 0) return { rows, busy: false };
  const isCurrent =
    result?.source === rows && result.finder === finder && result.compare === compare;
  return { rows, ...result, busy: !isCurrent };
}
