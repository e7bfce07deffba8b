import { useEffect, useMemo, useReducer } from "react";
import { describeTopics } from "../api/routes";
import type { TopicDetail } from "../api/types";
import { useGeneration, useSends } from "../lib/cache";
import { useSettled } from "../lib/useAsync";

const SCROLLING_MS = 120;

/** The offsets of the topics in view. Asking for all of them would not scale to thousands. */
export function useDetails(cluster: string, inView: string[]): Map<string, TopicDetail> {
  const generation = useGeneration() + useSends();
  // biome-ignore lint/correctness/useExhaustiveDependencies: each generation starts afresh
  const details = useMemo(() => new Map<string, TopicDetail>(), [cluster, generation]);
  const [, redraw] = useReducer((count: number) => count + 1, 0);
  const names = useSettled(inView.join(), SCROLLING_MS);

  useEffect(() => {
    const missing = names.split(",").filter((name) => name && !details.has(name));
    if (missing.length === 0) return;
    const controller = new AbortController();
    describeTopics(cluster, missing, controller.signal).then(
      ({ topics }) => {
        for (const topic of topics) details.set(topic.name, topic);
        redraw();
      },
      // The list works without its counts, and opening a topic says what is wrong.
      () => {},
    );
    return () => controller.abort();
  }, [cluster, names, details]);
  return details;
}
