import type { Progress, Row, Summary } from "../api/types";
import { RowBuffer } from "./RowBuffer";
import { Run } from "./Run";

/** Far more than anyone can read, and little work for the page. */
const ROWS_PER_SECOND = 1000;

/** A live stream: the newest matches on top, in a table of bounded size. */
export class Tail extends Run {
  protected buffer = new RowBuffer(this.form.limit, true);
  private onMatch = () => {};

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

  protected onDone(summary: Summary) {
    this.onProgress(summary.progress);
    this.change({ summary });
  }
}
