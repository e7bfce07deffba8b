import { useSyncExternalStore } from "react";
import type { Run, RunState } from "./Run";

const never = () => () => {};

/** A part of the state of a run that may not exist. */
export function useRunState<T>(run: Run | undefined, pick: (state: RunState) => T): T | undefined {
  return useSyncExternalStore(
    run?.store.subscribe ?? never,
    () => run && pick(run.store.getState()),
  );
}
