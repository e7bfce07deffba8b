import type { Problem, Progress, Row, Summary } from "../api/types";
import { RowBuffer } from "./RowBuffer";
import { Run } from "./Run";

/** Far more than anyone can read, and little work for the page. */
const ROWS_PER_SECOND = 1000;

/** A live stream: the newest matches on top, in a table of bounded size. */
export class Tail extends Run {
  protected buffer = new RowBuffer(this.form.limit, true);
  private onMatch = () => {};
  private readonly deleted = new Set<string>();

  start(onMatch: () => void): this {
    const { limit: rows, trim } = this.form;
    this.onMatch = onMatch;
    this.open({
      query: this.query,
      tail: true,
      trim,
      display: { rows, rows_per_second: ROWS_PER_SECOND },
    });
    return this;
  }

  /** Holds the table still. The stream goes on, and resuming shows its newest rows. */
  togglePause() {
    this.publish();
    this.change({ pausedAt: this.state.pausedAt === undefined ? this.state.arrived : undefined });
    this.publish();
  }

  protected onRows(rows: Row[], skipped: number) {
    this.buffer.append(rows);
    this.buffer.evict();
    this.change({
      arrived: this.state.arrived + rows.length + skipped,
      skipped: this.state.skipped + skipped,
    });
    this.onMatch();
  }

  protected onProgress(progress: Progress) {
    const partitions = progress.partitions ?? this.state.progress.partitions;
    this.change({ progress: { ...progress, partitions } });
  }

  /** A regex or a group may yet name other topics, but a list of deleted ones has no future. */
  protected override onProblem(problem: Problem) {
    if (!problem.deleted) return super.onProblem(problem);
    this.deleted.add(problem.topic);
    const { topics } = this.form;
    if (topics.length === 0 || topics.some((topic) => !this.deleted.has(topic))) {
      return this.addNotices([
        `topic \`${problem.topic}\` was deleted. A new one of that name will be read from its start.`,
      ]);
    }
    const names = topics.map((topic) => `\`${topic}\``).join(", ");
    const message =
      topics.length > 1 ? `topics ${names} were deleted` : `topic ${names} was deleted`;
    this.change({ notices: [], error: { code: "not_found", message } });
    this.stop();
  }

  protected onDone(summary: Summary) {
    this.onProgress(summary.progress);
    this.change({ summary });
  }
}
