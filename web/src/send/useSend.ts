import { useCallback, useEffect, useRef, useState } from "react";
import { Refusal } from "../api/http";
import { openStream, type RequestOf, type Stream } from "../api/streams";
import type { ApiError, Outcome, Schemas, SendReport } from "../api/types";
import { useSends } from "../lib/cache";
import { useAsync, useSettled } from "../lib/useAsync";
import { toast } from "../ui/toast";
import { changePanel } from "./panels";
import { tally } from "./words";

const TYPING_MS = 400;

type Kind = "produce" | "import" | "replay";

export interface SendState {
  isRunning?: boolean;
  isDry?: boolean;
  progress?: Schemas["SendProgress"];
  /** Kafka's error, while the records are tried again. */
  waiting?: string;
  report?: SendReport;
  outcomes?: Outcome[];
  error?: ApiError;
}

/** A panel's send. Closing the panel stops it, and says how far it came. */
export function useSend<K extends Kind>(kind: K, panel: number) {
  const [state, setState] = useState<SendState>({});
  const stream = useRef<Stream>(undefined);
  const isClosed = useRef(false);
  useEffect(() => {
    isClosed.current = false;
    return () => {
      isClosed.current = true;
      stream.current?.stop();
    };
  }, []);

  const start = (cluster: string, request: RequestOf<K>) => {
    const isDry = request.dry_run;
    const outcomes: Outcome[] = [];
    const change = (changes: SendState) => setState((state) => ({ ...state, ...changes }));
    const end = (changes: SendState) => {
      outcomes.sort((a, b) => a.number - b.number);
      change({ ...changes, outcomes, isRunning: false });
      changePanel(panel, { isBusy: false });
      if (isDry) return;
      useSends.setState((count) => count + 1);
      if (isClosed.current && changes.report) toast(`Stopped: ${tally(changes.report)}`);
    };
    setState({ isRunning: true, isDry });
    changePanel(panel, { isBusy: true });
    stream.current = openStream<Kind>(kind, cluster, request, (event) => {
      switch (event.type) {
        case "progress":
          return setState((state) => {
            const hasMoved = event.progress.done !== state.progress?.done;
            return { ...state, ...event, waiting: hasMoved ? undefined : state.waiting };
          });
        case "waiting":
          return change({ waiting: event.message });
        case "outcomes":
          for (const outcome of event.outcomes) outcomes.push(outcome);
          return;
        default:
          return end(event);
      }
    });
  };
  return { ...state, start, stop: () => stream.current?.stop(), clear: () => setState({}) };
}

export type Send = SendState & { stop: () => void };

/** What a dry run of `request` finds wrong, once it has stopped changing. */
export function useMistake<K extends Kind>(
  kind: K,
  cluster: string,
  request: RequestOf<K> | undefined,
): Schemas["SendFailure"] | undefined {
  const text = JSON.stringify(request);
  const settled = useSettled(text, TYPING_MS);
  const check = useCallback(
    (signal: AbortSignal) =>
      new Promise<SendReport>((resolve, reject) => {
        const dry = { ...JSON.parse(settled), dry_run: true };
        const { drop } = openStream<Kind>(kind, cluster, dry, (event) => {
          if (event.type === "done") resolve(event.report);
          if (event.type === "error") reject(new Refusal(event.error));
        });
        signal.addEventListener("abort", drop);
      }),
    [kind, cluster, settled],
  );
  const { value, error } = useAsync(text && settled === text ? check : undefined);
  if (error instanceof Refusal) return { message: error.message, part: error.detail.field };
  return value?.failure;
}
