import { expect, test } from "vitest";
import { BLANK_DRAFT, changesOf, draftOf, newHeader } from "./draft";

const text = (text: string | null) => ({ text, encoding: { format: "string" } });
const ORIGINAL = draftOf({
  key: text("k"),
  value: text(null),
  headers: ["a", "b", "c"].map((value) => ({ name: "hop", value: text(value) })),
});

test("what is edited and then put back counts as original", () => {
  const draft = {
    ...ORIGINAL,
    key: { ...ORIGINAL.key, text: "k" },
    value: { ...ORIGINAL.value, text: "typed, then nulled again" },
  };
  expect(changesOf(draft, ORIGINAL)).toEqual({
    headers: [{ original: 0 }, { original: 1 }, { original: 2 }],
  });
});

test("headers keep their originals when others are removed, renamed or added", () => {
  const [, second, third] = ORIGINAL.headers;
  const headers = [{ ...second, name: "via" }, third, newHeader(), { ...newHeader(), name: "new" }];
  expect(changesOf({ ...ORIGINAL, headers } as typeof ORIGINAL, ORIGINAL).headers).toEqual([
    { original: 1, name: "via" },
    { original: 2 },
    { name: "new", value: { text: "" } },
  ]);
});

test("a new record has a null key and an empty value", () => {
  expect(changesOf(BLANK_DRAFT, undefined)).toEqual({
    key: { text: null },
    value: { text: "" },
    headers: [],
  });
});
