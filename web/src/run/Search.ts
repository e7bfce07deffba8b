import type { ApiError, Progress, Row, SearchRequest, Summary } from "../api/types";
import { MAX_ROWS } from "../query/form";
import { RowBuffer } from "./RowBuffer";
import { Run } from "./Run";
import { addProgress, NO_PROGRESS } from "./totals";

/** Where a page begins, and what the pages before it came to. */
interface PageStart {
  cursor?: string;
  progress: Progress;
  problems: string[];
}

/** A search of a range, a page at a time. */
export class Search extends Run {
  protected buffer = new RowBuffer(MAX_ROWS, false);
  private pageStarts: PageStart[] = [];
  /** The progress before the request that is running. */
  private before = NO_PROGRESS;
  /** Set while that request reads what was produced since a backward search began. */
  private newer: Row[] | undefined;
  private stopped = false;

  start(): this {
    this.showPage([{ progress: NO_PROGRESS, problems: [] }]);
    return this;
  }

  get canContinue(): boolean {
    return Boolean(this.state.summary?.cursor) && this.buffer.room > 0;
  }

  get canLoadNewer(): boolean {
    return (
      this.query.order === "newest" &&
      Boolean(this.state.summary?.newer_cursor) &&
      this.state.page === 0 &&
      this.buffer.room > 0
    );
  }

  /** Adds the next page to the table. */
  continue() {
    this.stopped = false;
    this.read({ cursor: this.state.summary?.cursor });
  }

  /** Adds the records produced since a backward search began, on top. */
  loadNewer() {
    const query = { ...this.query, order: "oldest", recent: false } as const;
    this.read({ query, cursor: this.state.summary?.newer_cursor }, []);
  }

  next() {
    const { summary, progress, problems } = this.state;
    this.showPage([...this.pageStarts, { cursor: summary?.cursor, progress, problems }]);
  }

  previous() {
    this.showPage(this.pageStarts.slice(0, -1));
  }

  /** Reads the page again, since an error leaves no cursor after the rows that did arrive. */
  retry() {
    this.showPage(this.pageStarts);
  }

  override stop() {
    this.stopped = true;
    super.stop();
  }

  protected override onError(error: ApiError) {
    // A continuation that was stopped before it began leaves the table as it was.
    if (error.code !== "cancelled" || !this.state.summary) super.onError(error);
  }

  protected onRows(rows: Row[]) {
    if (this.newer) this.newer.push(...rows);
    else this.buffer.append(rows);
  }

  protected onProgress(progress: Progress) {
    const total = this.newer
      ? addProgress(this.before, progress)
      : addProgress(progress, this.before);
    const partitions = total.partitions ?? this.state.progress.partitions;
    const readFrom = this.state.readFrom ?? progress.reached_ms;
    this.change({ progress: { ...total, partitions }, readFrom });
  }

  protected onDone(summary: Summary) {
    this.onProgress(summary.progress);
    // With no row, the empty table gives the hints itself.
    if (this.buffer.length > 0) this.addNotices(summary.hints);
    const earlier = this.state.summary;
    const unanswered_reason = earlier?.unanswered_reason ?? summary.unanswered_reason;
    if (this.newer && earlier) {
      this.buffer.prepend(this.newer.reverse());
      this.change({ summary: { ...earlier, unanswered_reason, newer_cursor: summary.cursor } });
      return;
    }
    const newer_cursor = earlier ? earlier.newer_cursor : summary.newer_cursor;
    this.change({ summary: { ...summary, unanswered_reason, newer_cursor } });
    if (summary.stop === "limit" && this.continuesByItself()) this.continue();
  }

  private continuesByItself(): boolean {
    const { result_limit, scan_limit } = this.form;
    const hasScansLeft = scan_limit === 0 || this.state.progress.scanned < scan_limit;
    return !this.stopped && this.canContinue && this.buffer.length < result_limit && hasScansLeft;
  }

  private showPage(pageStarts: PageStart[]) {
    this.pageStarts = pageStarts;
    this.buffer = new RowBuffer(MAX_ROWS, false);
    this.stopped = false;
    const page = pageStarts.length - 1;
    const { cursor, progress, problems } = pageStarts[page] as PageStart;
    this.change({ page, progress, problems, summary: undefined, readFrom: undefined });
    this.read({ cursor });
  }

  private read(request: Partial<SearchRequest>, newer?: Row[]) {
    const { limit, trim, result_limit, scan_limit } = this.form;
    this.before = this.state.progress;
    this.newer = newer;
    // Once a limit is used up, each Continue allows as much again.
    const left = (most: number, used: number) => (used < most ? most - used : most);
    const wanted = this.buffer.length < result_limit ? result_limit - this.buffer.length : limit;
    this.open({
      query: this.query,
      trim,
      limit: Math.min(limit, wanted, this.buffer.room),
      scan_limit: left(scan_limit, this.before.scanned) || undefined,
      ...request,
    });
  }
}
