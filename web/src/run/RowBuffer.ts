import type { Row } from "../api/types";

/** How much text a table holds at most, in UTF-16 units, whatever its number of rows. */
const MAX_WEIGHT = 256_000_000;

function weightOf({ key, value, headers }: Row): number {
  return headers.reduce(
    (sum, header) => sum + header.value.text.length,
    key.text.length + value.text.length,
  );
}

/** The rows of one table, in the order in which they were added. */
export class RowBuffer {
  private rows: Row[] = [];
  private weight = 0;
  private copy: readonly Row[] | undefined;

  constructor(
    private readonly capacity: number,
    private readonly lastOnTop: boolean,
  ) {}

  get length(): number {
    return this.rows.length;
  }

  /** How many more rows fit. */
  get room(): number {
    return this.weight < MAX_WEIGHT ? this.capacity - this.rows.length : 0;
  }

  append(rows: readonly Row[]) {
    for (const row of rows) this.rows.push(row);
    this.weigh(rows);
  }

  prepend(rows: readonly Row[]) {
    this.rows = rows.concat(this.rows);
    this.weigh(rows);
  }

  /** Drops the first rows until the rest fit. */
  evict() {
    let count = 0;
    while (this.rows.length - count > this.capacity || this.weight > MAX_WEIGHT) {
      this.weight -= weightOf(this.rows[count++] as Row);
    }
    this.rows.splice(0, count);
  }

  /** The rows from top to bottom. It is the same array until rows are added. */
  shown(): readonly Row[] {
    this.copy ??= this.lastOnTop ? this.rows.toReversed() : this.rows.slice();
    return this.copy;
  }

  private weigh(rows: readonly Row[]) {
    for (const row of rows) this.weight += weightOf(row);
    this.copy = undefined;
  }
}
