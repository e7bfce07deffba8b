import { expect, test } from "vitest";
import { BLANK, type Form, toQuery } from "./form";
import { neighboursOf, readLink, writeLink } from "./link";
import { togglePartition } from "./partitions";

test("a link reads back as the search that it was written from", () => {
  const form: Form = {
    ...BLANK,
    topics: ["a.b", "c"],
    text: " 100% & #1+2, ö ",
    regex: true,
    parts: ["key"],
    filter: '.value.a == "x=y"',
    limit: 20,
  };
  const link = {
    cluster: "host:9092",
    form,
    live: true,
    record: { topic: "a.b", partition: 3, offset: "9007199254740993" },
  };
  expect(readLink(writeLink(link, "UTC"), "UTC")).toEqual(link);
});

test("a clock time in a link keeps its zone for a reader elsewhere", () => {
  const written = (from: string) =>
    writeLink({ cluster: "c", form: { ...BLANK, from } }, "Asia/Tokyo");
  expect(readLink(written("14:02"), "UTC").form.zone).toBe("Asia/Tokyo");
  expect(written("15m")).toBe("?cluster=c&from=15m");
});

test("a link cannot ask for an impossible page size", () => {
  const limit = (text: string) => readLink(`?limit=${text}`, "UTC").form.limit;
  expect(["0", "-5", "x", "999999999"].map(limit)).toEqual([1000, 1000, 1000, 200_000]);
});

test("neighbours are counted exactly, and not below offset 0", () => {
  const offsets = (offset: string) =>
    neighboursOf("c", { topic: "t", partition: 0, offset }, BLANK).form.offsets;
  expect(offsets("3")).toBe("0..13");
  expect(offsets("9007199254740993")).toBe("9007199254740983..9007199254741003");
});

test("a live stream has no range or order", () => {
  const query = toQuery({ ...BLANK, topics: ["t"], from: "1h", offsets: "0.." }, "UTC", true);
  expect([query.from, query.offsets, query.order]).toEqual([undefined, undefined, undefined]);
});

test("ticking partitions joins and splits ranges", () => {
  expect(togglePartition("", 2)).toBe("2");
  expect(togglePartition("3, 0-1", 2)).toBe("0-3");
  expect(togglePartition("0-4", 1)).toBe("0,2-4");
  expect(togglePartition("2", 2)).toBe("");
});
