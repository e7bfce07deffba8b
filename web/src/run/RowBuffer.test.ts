import { expect, test } from "vitest";
import { part, row } from "../lib/testing";
import { RowBuffer } from "./RowBuffer";

test("a live table drops its oldest rows, and shows the newest on top", () => {
  const buffer = new RowBuffer(2, true);
  buffer.append(["0", "1", "2"].map((offset) => row({ offset })));
  buffer.evict();
  expect(buffer.shown().map(({ offset }) => offset)).toEqual(["2", "1"]);
});

test("large values fill a table before its row count does", () => {
  const buffer = new RowBuffer(1000, true);
  const value = part("x".repeat(20_000_000));
  buffer.append(Array.from({ length: 20 }, () => row({ value })));
  expect(buffer.room).toBe(0);
  buffer.evict();
  expect(buffer.length).toBe(12);
});
