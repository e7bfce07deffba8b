import { createStore } from "zustand";
import { openStream, type Stream } from "../api/streams";
import type {
  ApiError,
  Problem,
  Progress,
  Query,
  Row,
  SearchEvent,
  SearchRequest,
  Summary,
} from "../api/types";
import type { Form } from "../query/form";
import type { RowBuffer } from "./RowBuffer";
import { NO_PROGRESS } from "./totals";

/** Events arrive far more often than is worth drawing. */
const PUBLISH_MS = 80;

export interface RunState {
  phase: "starting" | "queued" | "reading" | "sweeping" | "live" | "ended";
  /** From top to bottom. Components pick the visible ones, and never hold one each. */
  rows: readonly Row[];
  /** The place in the server's queue that it was given. */
  position?: number;
  topics: string[];
  /** The labels of the projection. */
  columns: string[];
  /** The ends of the time range, where it has them. */
  window: { from?: number; to?: number };
  progress: Progress;
  /** The first time that this page's progress was said to have reached. */
  readFrom?: number;
  /** What could not be read. */
  problems: string[];
  /** Advice, such as that the chosen format does not fit the data. */
  notices: string[];
  summary?: Summary;
  error?: ApiError;
  /** Live: matches that came too fast to be shown. */
  skipped: number;
  /** Live: how many matches had arrived when the table was paused. */
  pausedAt?: number;
  /** Live: matches so far, shown or not. */
  arrived: number;
  /** From 0. */
  page: number;
}

let lastId = 0;

/** What a search and a live stream share: a stream of events, and the state that they add up to. */
export abstract class Run {
  readonly id = ++lastId;
  protected state: RunState = {
    phase: "starting",
    rows: [],
    topics: [],
    columns: [],
    window: {},
    progress: NO_PROGRESS,
    problems: [],
    notices: [],
    skipped: 0,
    arrived: 0,
    page: 0,
  };
  readonly store = createStore<RunState>(() => this.state);
  protected abstract buffer: RowBuffer;
  private stream: Stream | undefined;
  private timer: number | undefined;

  constructor(
    readonly cluster: string,
    readonly form: Form,
    readonly query: Query,
  ) {}

  /** Ends the reading and keeps the rows. */
  stop() {
    this.stream?.stop();
  }

  dispose() {
    this.stream?.drop();
    clearTimeout(this.timer);
  }

  protected abstract onRows(rows: Row[], skipped: number): void;
  protected abstract onProgress(progress: Progress): void;
  protected abstract onDone(summary: Summary): void;

  protected onError(error: ApiError) {
    this.change({ error });
  }

  protected onProblem({ message }: Problem) {
    this.change({ problems: [...new Set([...this.state.problems, message])] });
  }

  protected addNotices(notices: string[]) {
    this.change({ notices: [...new Set([...this.state.notices, ...notices])] });
  }

  protected open(request: SearchRequest) {
    this.stream?.drop();
    this.stream = openStream("search", this.cluster, request, (event) => this.receive(event));
    this.change({ phase: "starting", error: undefined });
    this.publish();
  }

  protected change(changes: Partial<RunState>) {
    this.state = { ...this.state, ...changes };
    this.timer ??= window.setTimeout(() => this.publish(), PUBLISH_MS);
  }

  protected publish() {
    clearTimeout(this.timer);
    this.timer = undefined;
    if (this.state.pausedAt === undefined)
      this.state = { ...this.state, rows: this.buffer.shown() };
    this.store.setState(this.state, true);
  }

  private receive(event: SearchEvent) {
    switch (event.type) {
      case "queued":
        return this.change({ phase: "queued", position: event.position });
      case "started": {
        const { topics, columns, from_ms: from, to_ms: to } = event;
        return this.change({ phase: "reading", topics, columns, window: { from, to } });
      }
      case "rows": {
        const areFirst = this.buffer.length === 0;
        this.onRows(event.rows, event.skipped ?? 0);
        return areFirst ? this.publish() : this.change({});
      }
      case "progress":
        return this.onProgress(event.progress);
      case "sweeping":
      case "live":
        return this.change({ phase: event.type });
      case "notice":
        return this.addNotices([event.message]);
      case "problem":
        return this.onProblem(event.problem);
      case "done":
        for (const problem of event.summary.problems) this.onProblem(problem);
        this.change({ phase: "ended", pausedAt: undefined });
        this.onDone(event.summary);
        return this.publish();
      case "error":
        this.change({ phase: "ended", pausedAt: undefined });
        this.onError(event.error);
        return this.publish();
    }
  }
}
