import { useCallback } from "react";
import { create } from "zustand";
import { type Loaded, useAsync } from "./useAsync";

const answers = new Map<string, Promise<unknown>>();

/** Goes up whenever all that is known about the clusters is to be read again. */
export const useGeneration = create(() => 0);

/** Goes up after each send, which changes the topics' counts and nothing else. */
export const useSends = create(() => 0);

export function refresh() {
  answers.clear();
  useGeneration.setState((generation) => generation + 1);
}

/** Loads once for each key until the next `refresh`. A failure is not kept. */
export function cached<T>(key: string, load: () => Promise<T>): Promise<T> {
  let answer = answers.get(key) as Promise<T> | undefined;
  if (!answer) {
    answer = load();
    answers.set(key, answer);
    answer.catch(() => answers.delete(key));
  }
  return answer;
}

/** What `load` says about a cluster, asked again after each `refresh`. */
export function useClusterFact<T>(
  load: (cluster: string) => Promise<T>,
  cluster: string,
): Loaded<T> {
  const generation = useGeneration();
  // biome-ignore lint/correctness/useExhaustiveDependencies: a new generation loads again
  return useAsync(useCallback(() => load(cluster), [load, cluster, generation]));
}
