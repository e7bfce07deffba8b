import { expect, test } from "vitest";
import { rangesText, readCount, span } from "./words";

test("a count may be grouped in thousands, but a fraction is never taken for one", () => {
  const read = (text: string) => readCount(text, 1);
  expect(["7", " 500,000 ", "1 000 000"].map(read)).toEqual([7, 500_000, 1_000_000]);
  expect(["", "0", "1,5", "1.000", "-3", "1e3"].map(read)).toEqual(Array(6).fill(undefined));
});

test("an expected time keeps two units", () => {
  expect([900, 90_000, 120_000, 7_500_000].map(span)).toEqual([
    "0.9 s",
    "1 min 30 s",
    "2 min",
    "2 h 5 min",
  ]);
});

test("a long list of ranges says how many it leaves out", () => {
  const ranges = Array.from({ length: 14 }, (_, at) => [10 * at, 10 * at + (at % 2)]);
  expect(rangesText(ranges)).toMatch(/^0, 10–11, .* 110–111 and 2 more ranges$/);
});
