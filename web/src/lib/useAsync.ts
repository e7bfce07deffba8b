import { useCallback, useEffect, useMemo, useState } from "react";
import { advance, inSlices, type Work } from "./slices";

export type Load<T> = (signal: AbortSignal) => Promise<T>;

export interface Loaded<T> {
  value?: T;
  error?: Error;
  retry: () => void;
}

/** The outcome of `load`, which must keep its identity until it is to run again. */
export function useAsync<T>(load: Load<T> | undefined): Loaded<T> {
  const [outcome, setOutcome] = useState<{ load: Load<T>; value?: T; error?: Error }>();
  const [attempt, setAttempt] = useState(0);

  // biome-ignore lint/correctness/useExhaustiveDependencies: a new attempt loads again
  useEffect(() => {
    if (!load) return;
    const controller = new AbortController();
    const { signal } = controller;
    load(signal).then(
      (value) => signal.aborted || setOutcome({ load, value }),
      (error: Error) => signal.aborted || setOutcome({ load, error }),
    );
    return () => controller.abort();
  }, [load, attempt]);

  const retry = useCallback(() => {
    setOutcome(undefined);
    setAttempt((count) => count + 1);
  }, []);
  return outcome?.load === load ? { ...outcome, retry } : { retry };
}

/** The result of some work: at once if it fits one slice, so that small values do not flicker. */
export function useWork<T>(start: () => Work<T>): T | undefined {
  const begun = useMemo(() => {
    const work = start();
    const step = advance(work);
    if (step.done) return { value: step.value };
    return { rest: (signal: AbortSignal) => inSlices(work, signal) };
  }, [start]);
  const later = useAsync(begun.rest);
  return begun.value ?? later.value;
}

/** `value`, once it has stayed the same for a while. */
export function useSettled<T>(value: T, delayMs: number): T {
  const [settled, setSettled] = useState(value);
  useEffect(() => {
    const timer = setTimeout(() => setSettled(value), delayMs);
    return () => clearTimeout(timer);
  }, [value, delayMs]);
  return settled;
}
