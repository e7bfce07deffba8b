import { useCallback, useState } from "react";
import { Refusal } from "../api/http";
import { openStream, type RequestOf } from "../api/streams";
import type { ApiError, Outcome, Schemas, SendReport } from "../api/types";
import { useSends } from "../lib/cache";
import { useAsync, useSettled } from "../lib/useAsync";
import { changePanel } from "./panels";

const TYPING_MS = 400;

type Kind = "produce" | "import" | "replay";

export interface Send {
  /** Set while it runs. */
  stop?: () => void;
  cluster?: string;
  isDry?: boolean;
  progress?: Schemas["SendProgress"];
  /** Kafka's error, while the records are tried again. */
  /** It had to wait for a worker of a team's server. */
  isQueued?: boolean;
  waiting?: string;
  report?: SendReport;
  outcomes?: Outcome[];
  error?: ApiError;
}

interface Extras {
  /** How many records there are, if the server will not know. */
  total?: number;
  onReport?: (report: SendReport) => void;
}

/** A panel's latest send. */
export function useSend<K extends Kind>(kind: K, panel: number) {
  const [state, setState] = useState<Send>({});
  const start = (cluster: string, request: RequestOf<K>, { total, onReport }: Extras = {}) => {
    const outcomes: Outcome[] = [];
    const { stop } = openStream<Kind>(kind, cluster, request, (event) => {
      switch (event.type) {
        case "progress":
          return setState((state) => {
            const hasMoved = event.progress.done !== state.progress?.done;
            const waiting = hasMoved ? undefined : state.waiting;
            return { ...state, progress: { total, ...event.progress }, waiting };
          });
        case "queued":
          return setState((state) => ({ ...state, isQueued: true }));
        case "waiting":
          return setState((state) => ({ ...state, waiting: event.message }));
        case "outcomes":
          for (const outcome of event.outcomes) outcomes.push(outcome);
          return;
      }
      outcomes.sort((a, b) => a.number - b.number);
      setState((state) => ({ ...state, ...event, outcomes, stop: undefined }));
      changePanel(panel, { stop: undefined });
      if (event.type === "done") onReport?.(event.report);
      if (!request.dry_run) useSends.setState((count) => count + 1);
    });
    setState({ stop, cluster, isDry: request.dry_run });
    changePanel(panel, { stop });
  };
  return { ...state, isRunning: Boolean(state.stop), start, clear: () => setState({}) };
}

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
