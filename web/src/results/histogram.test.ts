import { expect, test } from "vitest";
import { row } from "../lib/testing";
import { histogramOf } from "./histogram";

const at = (...times: (number | null)[]) => times.map((timestamp) => row({ timestamp }));

test("bars are round intervals that span the window", () => {
  const histogram = histogramOf(at(12_000, 12_999, 14_000), { from: 10_000, to: 16_000 }, 10);
  expect(histogram).toMatchObject({ start: 10_000, step: 1000, counts: [0, 0, 2, 0, 1, 0] });
});

test("zero and absent timestamps are left out", () => {
  expect(histogramOf(at(0, null, 5000), {}, 10)?.counts).toEqual([1]);
  expect(histogramOf(at(0, null), {}, 10)).toBeUndefined();
});

test("an absurd timestamp makes no more bars", () => {
  expect(histogramOf(at(1, 9e18), {}, 10)?.counts.length).toBeLessThan(13);
});

test("the times that a scan has passed are spanned, even with no match", () => {
  const histogram = histogramOf([], { from: 10_000 }, 10, [undefined, 500, 12_000, 19_000]);
  expect(histogram).toMatchObject({ start: 10_000, oldest: 12_000, newest: 19_000 });
  expect(histogram?.counts).toEqual(Array(10).fill(0));
});
