import { expect, test } from "vitest";
import { inSlices } from "../lib/slices";
import { seeded } from "../lib/testing";
import { Lines } from "./lines";

const layOut = (json: string, sorted = false, width = Infinity) =>
  inSlices(Lines.ofJson(json, width, sorted));
const pretty = async (json: string, sorted = false, width = Infinity) =>
  inSlices((await layOut(json, sorted, width)).text());

function randomValue(random: (below: number) => number, depth: number, sorted: boolean): unknown {
  const kind = random(depth > 0 ? 5 : 2);
  const text = () =>
    Array.from({ length: random(9) }, () => [...'a"\\{],: \n😀'][random(10)]).join("");
  if (kind === 0) return text();
  if (kind === 1) return [null, true, -1.5, 1e21][random(4)];
  const values = Array.from({ length: random(5) }, () => randomValue(random, depth - 1, sorted));
  if (kind === 2) return values;
  const members = values.map((value, at) => [`${"xyz"[random(3)]}${at}${text()}`, value] as const);
  return Object.fromEntries(sorted ? members.sort(([a], [b]) => (a < b ? -1 : 1)) : members);
}

test("any JSON is laid out as JSON.stringify does it, sorted or not, however lines are broken", async () => {
  for (let seed = 1; seed <= 300; seed++) {
    const json = JSON.stringify(randomValue(seeded(seed), 4, false), null, seed % 2);
    for (const sorted of [false, true]) {
      const expected = JSON.stringify(randomValue(seeded(seed), 4, sorted), null, 2);
      expect(await pretty(json, sorted, seed % 3 ? Infinity : 3), `seed ${seed}`).toBe(expected);
    }
  }
});

test("numbers, escapes and repeated names stay as they were sent", async () => {
  expect(await pretty('{"a":9007199254740993,"a":1.10,"b":"\\u00f6"}')).toBe(
    '{\n  "a": 9007199254740993,\n  "a": 1.10,\n  "b": "\\u00f6"\n}',
  );
});

test("JSON that is cut off anywhere is laid out as far as it goes", async () => {
  const json = '{"b":[1,{"c":"x\\"y"}],"a":null}';
  for (let end = 1; end < json.length; end++) {
    const cut = json.slice(0, end);
    expect(cut.startsWith((await pretty(cut)).replace(/\s/g, "")), cut).toBe(true);
    expect((await layOut(cut, true)).line(0).kind).toBe("open");
  }
});

test("a line knows its field, and a place in the source its line", async () => {
  const json = '{"z":{"a.b":[7,"long text"]},"a":1}';
  const lines = await layOut(json, true, 4);
  const at = lines.lineAt(json.indexOf("text"));
  expect(lines.field(at)).toEqual({ path: ["z", "a.b", 1], literal: '"long text"' });
  expect(lines.field(1)).toEqual({ path: ["a"], literal: "1" });
  expect(lines.field(2)).toEqual({ path: ["z"], literal: undefined });
});

test("nesting deeper than the call stack is laid out", async () => {
  const lines = await layOut(`${"[".repeat(50_000)}1${"]".repeat(50_000)}`, true);
  expect(lines.length).toBe(100_001);
});

test("text is split at line ends and at the width, but not within a character", async () => {
  const lines = await inSlices(Lines.ofText("ab😀cd\n\ne", 3));
  const shown = Array.from({ length: lines.length }, (_, at) =>
    lines.source.slice(...lines.line(at).value),
  );
  expect(shown).toEqual(["ab😀", "cd", "", "e"]);
});
