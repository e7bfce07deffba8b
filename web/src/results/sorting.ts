import type { Row } from "../api/types";
import type { RowOrder } from "../display/settings";
import { compareDigits, compareText, JSON_NUMBER } from "../lib/numbers";

export interface Sort {
  column: string;
  descending: boolean;
}

export type Compare = (a: Row, b: Row) => number;

export const CELL = "cell ";

const byTime: Compare = (a, b) => (a.timestamp ?? -1) - (b.timestamp ?? -1);
const byOffset: Compare = (a, b) => compareDigits(a.offset, b.offset);

const COMPARES: Record<string, Compare> = {
  timestamp: (a, b) => byTime(a, b) || a.partition - b.partition || byOffset(a, b),
  age: (a, b) => byTime(b, a),
  topic: (a, b) => compareText(a.topic, b.topic),
  partition: (a, b) => a.partition - b.partition,
  offset: byOffset,
  key: (a, b) => compareCells(a.key.text, b.key.text),
  value: (a, b) => compareCells(a.value.text, b.value.text),
  headers: (a, b) => a.headers.length - b.headers.length,
  keySize: (a, b) => a.key.size - b.key.size,
  valueSize: (a, b) => a.value.size - b.value.size,
  recordSize: (a, b) => a.size - b.size,
  format: (a, b) => compareText(a.value.format, b.value.format),
};

function rank(cell: string | null): number {
  return cell === null ? 0 : JSON_NUMBER.test(cell) ? 1 : 2;
}

/** Null, then numbers by value, then text. */
export function compareCells(a: string | null, b: string | null): number {
  const [rankA, rankB] = [rank(a), rank(b)];
  if (rankA !== rankB || a === null || b === null) return rankA - rankB;
  if (rankA === 2) return compareText(a, b);
  // Long ids round to one double; their digits then tell them apart.
  return Number(a) - Number(b) || (a.startsWith("-") ? compareText(b, a) : compareText(a, b));
}

export function sortOf(order: RowOrder): Sort | undefined {
  const [column = "", direction] = order.split(" ");
  return direction ? { column, descending: direction === "descending" } : undefined;
}

export function compareBy({ column, descending }: Sort): Compare {
  const at = Number(column.slice(CELL.length));
  const compare =
    COMPARES[column] ?? ((a, b) => compareCells(a.cells?.[at] ?? null, b.cells?.[at] ?? null));
  return descending ? (a, b) => compare(b, a) : compare;
}

/** A header's clicks go through ascending, descending and back to no sort. */
export function nextSort(sort: Sort | undefined, column: string): Sort | undefined {
  if (sort?.column !== column) return { column, descending: false };
  return sort.descending ? undefined : { column, descending: true };
}
