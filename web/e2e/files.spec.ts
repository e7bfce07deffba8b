// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are ksift's variables
import { readFileSync } from "node:fs";
import type { Download } from "@playwright/test";
import { expect, keys, range, START, test } from "./support/fixtures";
import { binary, type KafkaRecord } from "./support/kafka";
import type { Ui } from "./support/ui";

async function textOf(download: Download): Promise<string> {
  return readFileSync(await download.path(), "utf8");
}

async function choose(ui: Ui, name: string, content: string | Buffer) {
  const file = { name, mimeType: "application/octet-stream", buffer: Buffer.from(content) };
  await ui.page.getByLabel("File to import").setInputFiles(file);
}

test("the loaded rows are exported in the table's order, as the display options say", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders, { limit: 4 });
  await ui.button("Sort by Key").click();
  await ui.button(/^Sort by Key/).click();
  await ui.button("Display").click();
  await ui.choose("Times", "UTC");
  await ui.choose("Values", "Sorted");
  await ui.check("Partition").uncheck();
  await ui.check("Value size").check();
  await page.keyboard.press("Escape");

  const download = await ui.exported("Loaded (4)", "JSON");
  expect(download.suggestedFilename()).toMatch(new RegExp(`^${orders}-\\w+\\.json$`));
  const text = await textOf(download);
  expect(text).toMatch(/"amount": 3\.50,\s+"customer"[^}]+\},\s+"status"/);
  const records = JSON.parse(text);
  expect(records.map(({ key }: { key: string }) => key)).toEqual(keys(3, 2, 1, 0));
  expect(records[3]).toMatchObject({
    offset: 0,
    timestamp: expect.stringMatching(/^2026-03-01T10:00/),
    value_size: 69,
  });
  expect(records[3]).not.toHaveProperty("partition");
  await expect(ui.text(/^Exported 4 records/)).toBeVisible();

  await ui.rows.nth(1).click();
  await ui.rows.nth(2).click({ modifiers: ["Shift"] });
  const values = await textOf(await ui.exported("Selected (2)", "Raw values"));
  expect(values).toMatch(/^\{"status":"PAID","amount":2\.50.*\n.*"amount":1\.50.*\n$/);
  await ui.button("Export").click();
  await ui.expectAccessible();
});

test("every match is exported past the page, untrimmed, with columns that appear last", async ({
  ui,
  kafka,
}) => {
  const long = "x".repeat(3000);
  const values = [...range(0, 3000).map((n) => `{"n":${n}}`), `{"n":-1,"last":{"long":"${long}"}}`];
  const topic = await kafka.topic(
    "wide",
    values.map((value) => ({ value })),
  );
  await ui.search(topic, { limit: 20, trim: 1000 });
  const lines = (await textOf(await ui.exported("Every match", "CSV (flat)")))
    .trim()
    .split(/\r?\n/);
  expect(lines).toHaveLength(3002);
  expect(lines[0]).toContain("value.n,value.last.long");
  expect(lines.at(-1)).toContain(`,-1,${long}`);
});

test("an export that cannot be whole never becomes a file", async ({ ui, page, kafka }) => {
  const readable = range(0, 3).map((n) => ({ value: `{"n":${n}}` }));
  const topic = await kafka.topic("holes", [...readable, { value: binary([0, 0, 0, 0, 8, 2]) }]);
  await ui.search(topic, { filter: ".value.n >= 0" });
  const download = await ui.exported("Every match", "JSON Lines");
  expect(await download.failure()).not.toBeNull();
  await expect(page.getByRole("alert")).toContainText(/The download was broken off.*schema 8/);
  await ui.expectAccessible();
  await ui.button("Dismiss").click();

  await kafka.truncate(topic, 1);
  await ui.export("Loaded (3)", "JSON Lines");
  await expect(page.getByRole("alert")).toContainText(/Nothing was exported.*offset 0/);
});

test("an archive is downloaded and imported with every byte, time and partition", async ({
  ui,
  kafka,
}) => {
  const records: KafkaRecord[] = [
    {
      key: binary([0xff, 0]),
      value: "{ }",
      partition: 1,
      headers: [
        ["a", "1"],
        ["a", null],
      ],
    },
    { key: "", value: null, partition: 1 },
    { value: binary([0xe4, 0xf6]), partition: 0 },
  ].map((record, n) => ({ ...record, timestamp: START + n }) as KafkaRecord);
  const [from, to] = [
    await kafka.topic("archived", records, 2),
    await kafka.topic("restored", [], 2),
  ];
  await ui.search(from);
  const archive = await ui.exported("Every match", "Archive");
  await ui.button("Import").click();
  await ui.suggest("To topic", to);
  await choose(ui, archive.suggestedFilename(), readFileSync(await archive.path()));
  await ui.send("3");
  expect(await kafka.read(to)).toEqual(await kafka.read(from));
});

test("an import is previewed, checked whole before any is sent, and accounted for by line", async ({
  ui,
  page,
  kafka,
}) => {
  const topic = await kafka.topic("imported");
  await ui.search(topic);
  await ui.button("Import").click();
  await choose(ui, "orders.jsonl", '{"key":"a","value":1}\n{"key":"b"}\n');
  await expect(ui.field("The file holds")).toHaveAccessibleDescription(/Line 2.*value/);
  await expect(ui.button(/^Send a file/)).toBeDisabled();

  await choose(
    ui,
    "orders.dat",
    '\ufeffKey;Value\r\na;"{""n"":1}"\r\n\r\nb;not ${counter} JSON\r\n',
  );
  await ui.field("The file holds").selectOption("CSV");
  const preview = page.getByRole("region", { name: "Preview" }).getByRole("row");
  await expect(preview).toContainText([/Line/, '2a{"n":1}', "4bnot"]);
  await ui.field("Value format").selectOption("json");
  await expect(ui.text(/^Line 4: value/)).toBeVisible();
  await ui.button(/^Send 2 records/).click();
  await expect(ui.outcome).toContainText(/Nothing was sent.*Line 4/);
  expect(await kafka.read(topic)).toEqual([]);

  await ui.field("Value format").selectOption("string");
  await ui.send("2");
  await expect(ui.outcome.getByRole("row")).toContainText([
    /Line/,
    "2acknowledged00",
    "4acknowledged01",
  ]);
  await ui.expectAccessible();
  expect(await kafka.read(topic)).toMatchObject([
    { key: "a", value: '{"n":1}' },
    { key: "b", value: "not ${counter} JSON" },
  ]);
});
