import { expect, test } from "vitest";
import { inSlices, sorted } from "../lib/slices";
import { row, seeded } from "../lib/testing";
import { compareBy, compareCells } from "./sorting";

test("sorting in slices gives the built-in stable order", async () => {
  const random = seeded(1);
  const items = Array.from({ length: 20_000 }, (_, at) => ({ at, rank: random(500) }));
  const compare = (a: { rank: number }, b: { rank: number }) => a.rank - b.rank;
  const places = (items: { at: number }[]) => items.map(({ at }) => at).join();
  expect(places(await inSlices(sorted(items, compare)))).toBe(places(items.toSorted(compare)));
});

test("cells sort as null, then exact numbers, then text", () => {
  const cells = [
    null,
    "-9007199254740993",
    "-9007199254740992",
    "9",
    "10.5",
    "9007199254740992",
    "9007199254740993",
    "1a",
    "b",
  ];
  expect(cells.toReversed().sort(compareCells)).toEqual(cells);
});

test("offsets beyond 2^53 sort exactly", () => {
  const offsets = ["9", "9007199254740992", "9007199254740993"];
  const rows = offsets
    .map((offset) => row({ offset }))
    .sort(compareBy({ column: "offset", descending: true }));
  expect(rows.map(({ offset }) => offset)).toEqual(offsets.toReversed());
});
