import { expect, test, vi } from "vitest";
import { bytes } from "../lib/numbers";
import { exactTime, showAge, showTimestamp } from "./time";

test("zero, absent and absurd timestamps are not shown as dates", () => {
  const shown = [0, null, 1, 9e15].map((millis) => showTimestamp(millis, "utc"));
  expect(shown).toEqual([
    "zero timestamp",
    "no timestamp",
    "1970-01-01 00:00:00.001",
    "9000000000000000",
  ]);
  expect(showAge(0, 5000)).toBe("");
});

test("an exact time names its offset, even in the hour that happens twice", () => {
  vi.stubEnv("TZ", "America/St_Johns");
  const first = Date.UTC(2025, 10, 2, 4);
  expect(exactTime(first, "local")).toBe("2025-11-02 01:30:00.000-02:30");
  expect(exactTime(first + 3_600_000, "local")).toBe("2025-11-02 01:30:00.000-03:30");
  vi.unstubAllEnvs();
});

test("sizes take the next unit instead of a fourth digit", () => {
  expect([0, 999, 1000, 999_600, 20_480_000].map(bytes)).toEqual([
    "0 B",
    "999 B",
    "1 KB",
    "1 MB",
    "20.5 MB",
  ]);
});
