import { readFileSync } from "node:fs";
import { expect, keys, range, test } from "./support/fixtures";
import { binary } from "./support/kafka";
import { MARKUP } from "./support/registry";
import type { Ui } from "./support/ui";

async function download(ui: Ui, part: string): Promise<Buffer> {
  const started = ui.page.waitForEvent("download");
  await ui.pick("Download", `Download ${part}`);
  return readFileSync(await (await started).path());
}

async function copied(ui: Ui, what: string): Promise<string> {
  await ui.page.evaluate(() => navigator.clipboard.writeText(""));
  await ui.pick("Copy", what);
  await expect.poll(() => ui.clipboard()).not.toBe("");
  return ui.clipboard();
}

test("a long number keeps its digits in list, detail, copy, column and filter", async ({
  ui,
  kafka,
}) => {
  const [odd, even] = ['{"id":9007199254740993}', '{"id":9007199254740992}'];
  await ui.search(await kafka.topic("digits", [{ value: odd }, { value: even }]));
  await expect(ui.column("value")).toHaveText([odd, even]);
  await ui.rows.first().click();
  expect(await copied(ui, "Copy value")).toBe(odd);
  expect(await copied(ui, "Copy record as JSON")).toContain(`"value":${odd}`);

  await ui.value.getByText("9007199254740993").click();
  await ui.button("Add .value.id as a column").click();
  await expect(ui.column("cell 0")).toHaveText(["9007199254740993", "9007199254740992"]);
  await ui.value.getByText("9007199254740993").click();
  await ui.button("Filter on .value.id").click();
  await expect(ui.column("value")).toHaveText([odd]);
});

test("null, empty, the text null and bytes all look different", async ({ ui, kafka }) => {
  const values = [null, "", "null", binary([0xff, 0, 0x80]), "Köln"];
  await ui.search(
    await kafka.topic(
      "nulls",
      values.map((value) => ({ value })),
    ),
  );
  await expect(ui.column("value")).toHaveText(["null", "empty", "null", /ff 00 80/, "Köln"]);
  await expect(ui.rows.locator('[data-column="value"] .absent')).toHaveCount(2);
  await ui.rows.nth(0).click();
  await expect(ui.detail).toContainText("The value is null");
  await ui.rows.nth(1).click();
  await expect(ui.detail).toContainText("The value is empty");
  await ui.rows.nth(2).click();
  await expect(ui.value).toHaveText("null");
  await ui.rows.nth(3).click();
  expect([...(await download(ui, "value"))]).toEqual([0xff, 0, 0x80]);
});

test("headers keep their order, repeats, nulls and bytes", async ({ ui, kafka }) => {
  const topic = await kafka.topic("headers", [
    {
      key: "k1",
      value: "x",
      headers: [
        ["hop", "a"],
        ["id", "1"],
        ["hop", "b"],
        ["n", binary([0, 0, 0, 3])],
        ["none", null],
      ],
    },
    { value: "y", headers: [["hop", "a"]] },
  ]);
  await ui.search(topic);
  await ui.rows.first().click();
  expect((await download(ui, "key")).toString()).toBe("k1");
  await ui.detail.getByRole("tab", { name: "Bytes" }).click();
  await ui.choose("Bytes of", "Key");
  await expect(ui.detail).toContainText("6b 31");
  await ui.detail.getByRole("tab", { name: "Headers" }).click();
  await expect(ui.detail.getByRole("term")).toHaveText(["hop", "id", "hop", "n", "none"]);
  await expect(ui.detail.getByRole("definition")).toHaveText([
    "a",
    "1",
    "b",
    /00 00 00 03/,
    "null",
  ]);
  await ui.expectAccessible();
  await ui.button("Exclude this .header.hop").click();
  await expect(ui.column("value")).toHaveText(["y"]);
});

test("the match is in view in the list, highlighted in the detail, and found within", async ({
  ui,
  kafka,
}) => {
  const value = `{"note":"${"😀 padding ".repeat(30)}","city":"K\\u00f6ln","items":[${range(0, 900).map((n) => `"sku-${n}"`)}]}`;
  await ui.search(await kafka.topic("marks", [{ value }]), { text: "Köln" });
  await expect(ui.rows.locator("mark")).toHaveText("K\\u00f6ln");
  await expect(ui.rows.locator("mark")).toBeInViewport();
  await ui.rows.click();
  await expect(ui.value.locator("mark")).toHaveText("K\\u00f6ln");

  await ui.field("Find in value").fill("SKU-89");
  await expect(ui.detail).toContainText("1 of 11");
  await ui.button("Previous match").click();
  await expect(ui.value.locator(".line:has(mark.current)")).toHaveText('"sku-899"');
  await expect(ui.value.locator("mark.current")).toBeInViewport();
});

test("a 20 MB value is marked as trimmed, matches past the trim, and opens and downloads whole", async ({
  ui,
  kafka,
}) => {
  const large = `{"items":[${range(0, 400_000).map((n) => `{"sku":"SKU-${n}","text":"${"x".repeat(21)}"}`)}],"last":"needle"}`;
  const small = { value: "s".repeat(1000) };
  const topic = await kafka.topic("large", [small, { value: large }, small]);
  await ui.search(topic);
  await expect(ui.column("value")).toHaveText([/^s/, /^trimmed\{"items"/, /^s/]);
  await ui.search(topic, { text: "needle" });
  await expect(ui.rows.locator("mark")).toHaveText("needle");

  await ui.rows.click();
  expect((await download(ui, "value")).equals(Buffer.from(large))).toBe(true);
  await ui.button(/^Expand/).click();
  await expect(ui.value).toContainText('"sku": "SKU-0"');
  await ui.button("Load all").click();
  await expect(ui.value.locator("mark")).toBeInViewport();
  await expect(ui.value).toContainText("SKU-399999");

  await ui.detail.getByRole("tab", { name: "Bytes" }).click();
  const dump = ui.detail.getByRole("region", { name: "Hex dump" });
  await dump.evaluate((element) => element.scrollTo(0, element.scrollHeight));
  await expect(dump.locator(".line").last()).toContainText("7d");
  await expect(dump.locator(".line").last()).toContainText(
    (((large.length - 1) >> 3) << 3).toString(16),
  );
});

test("neighbours open in a tab of their own, and a record has a link", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders, { key: "ORD-4" });
  await ui.rows.click();
  const link = await copied(ui, "Copy link to record");
  await ui.button("Show neighbouring offsets").click();
  await expect(ui.column("key")).toHaveText(keys(...range(0, 12).map((n) => 3 * n + 1)));
  await expect(ui.selected).toContainText("ORD-4");

  await page.goto("about:blank");
  await page.goto(link);
  await expect(ui.detail).toContainText("partition 1 · offset 1");
});

test("an absent timestamp is labelled", async ({ ui, kafka }) => {
  await ui.search(await kafka.topic("timeless", [{ value: "a", timestamp: -1 }]));
  await expect(ui.column("timestamp")).toHaveText("no timestamp");
  await ui.rows.click();
  await expect(ui.detail).toContainText("no timestamp");
});

test("Avro is decoded beside its schema, and a missing schema is never an empty result", async ({
  ui,
  kafka,
}) => {
  const invoice = (schema: number) => ({
    value: binary([0, 0, 0, 0, schema, 6], "I-1", [4, 0xfb, 0x2e]),
  });
  const topic = await kafka.topic("avro", [invoice(7), invoice(8)]);
  await ui.search(topic);
  await expect(ui.column("format").first()).toHaveText("avro 7");
  await ui.rows.first().click();
  await expect(ui.value).toContainText('"total": -12.34');
  await ui.detail.getByRole("tab", { name: "Schema" }).click();
  await expect(ui.detail).toContainText(`"doc": "${MARKUP}"`);

  await ui.search(topic, { filter: ".value.total > 0" });
  await expect(ui.text("1 record could not be tested")).toBeVisible();
  await expect(ui.text("No match in the part that was read")).toBeVisible();
});

test("markup in a key, value, header or error stays text", async ({ ui, page, kafka }) => {
  const topic = await kafka.topic("markup", [
    { key: MARKUP, value: MARKUP, headers: [[MARKUP, MARKUP]] },
  ]);
  const elements = page.locator("#root img, #root b");
  await ui.search(topic, { text: "<b>", select: ".key" });
  await ui.rows.click();
  for (const name of ["Value", "Key", "Headers"]) {
    await ui.detail.getByRole("tab", { name }).click();
    await expect(ui.detail.getByRole("tabpanel")).toContainText(MARKUP);
    await expect(elements).toHaveCount(0);
  }
  await ui.search(topic, { from: MARKUP });
  await expect(page.getByRole("alert")).toContainText(MARKUP);
  await expect(elements).toHaveCount(0);
});
