import { expect, test } from "vitest";
import { andAlso, pathText, withColumn } from "./compose";

test("names that kJQ could misread are quoted", () => {
  expect(pathText(".value", ["items", 0, "a.b", 'say "hi"', ""])).toBe(
    '.value.items[0]."a.b"."say \\"hi\\"".""',
  );
});

test("a further test holds for the whole of a filter with alternatives", () => {
  expect(andAlso(".key == 1 or .key == 2", ".size > 0")).toBe(
    "(.key == 1 or .key == 2) and .size > 0",
  );
  expect(andAlso('.value.or == "or"', ".size > 0")).toBe('.value.or == "or" and .size > 0');
});

test("a column is added once", () => {
  expect(withColumn(withColumn(".key", ".value.a"), ".value.a")).toBe(".key, .value.a");
});
