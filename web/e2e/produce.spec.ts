// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are ksift's variables
import { expect, range, test } from "./support/fixtures";
import { AVRO, PROTOBUF } from "./support/registry";
import type { Ui } from "./support/ui";

async function openPanel(ui: Ui, topic: string) {
  await ui.search(topic);
  await ui.button("Produce").click();
  await expect(ui.field("Value")).toBeFocused();
}

async function addHeader(ui: Ui, name: string, value: string | null) {
  await ui.button("Add header").click();
  const row = ui.page.getByRole("group", { name: /^Header \d/ }).last();
  await row.getByLabel("Header name").fill(name);
  if (value === null) await row.getByRole("checkbox").check();
  else await row.getByLabel("Header value").fill(value);
}

test("text goes as typed, with nulls apart from empties and repeated headers", async ({
  ui,
  page,
  kafka,
}) => {
  const topic = await kafka.topic("typed", [], 6);
  const value = '{ "id": 9007199254740993,\n\t"city": "Köln" } ';
  await openPanel(ui, topic);
  await page.keyboard.insertText(value);
  await ui.field("Key").fill("foobar");
  for (const [name, text] of [
    ["hop", "a"],
    ["hop", ""],
    ["none", null],
    ["", ""],
  ] as const) {
    await addHeader(ui, name, text);
  }
  await ui.send("1");
  await expect(ui.outcome).toContainText(/Partition0Offset0.*Key6 BValue45 B/);
  await ui.expectAccessible();

  await ui.check("Null value").check();
  await ui.field("Partition").selectOption("By key, CRC32 (librdkafka)");
  await ui.send("1");
  await expect(ui.outcome).toContainText(/Partition5.*Value-1 \(null\)/);

  await ui.check("Null key").check();
  await ui.check("Null value").uncheck();
  await ui.field("Value").clear();
  await ui.field("Partition").selectOption("3");
  await ui.field("Timestamp").fill("0");
  await ui.field("Value").press("Control+Enter");
  await expect(ui.outcome).toContainText(/Partition3.*Key-1 \(null\)Value0 B/);

  const headers = [
    ["hop", "a"],
    ["hop", ""],
    ["none", null],
  ];
  expect(await kafka.read(topic)).toMatchObject([
    { partition: 0, key: "foobar", value, headers },
    { partition: 3, key: null, value: "", timestamp: 0 },
    { partition: 5, key: "foobar", value: null },
  ]);
  await expect(page.getByRole("option", { name: topic })).toContainText("6p3");
  await ui.search(topic, { partitions: 3 });
  await expect(ui.column("timestamp")).toHaveText("zero timestamp");
});

test("subjects are ranked, an example fits, and a mistake names its field and sends nothing", async ({
  ui,
  page,
  kafka,
  registry,
}) => {
  const topic = await kafka.topic("invoices");
  registry.subjects
    .set("com.shop.Bill", PROTOBUF)
    .set(`${topic}-value`, AVRO)
    .set("other-value", AVRO);
  await openPanel(ui, topic);
  await expect(ui.field("Value subject")).toHaveValue(`${topic}-value`);
  await ui.button("Fill in an example").click();
  await ui.send("1");

  await ui.field("Value").fill('{"id": "I-2", "total": "much"}');
  await expect(ui.field("Value")).toHaveAttribute("aria-invalid", "true");
  await ui.button(/^Send 1 record/).click();
  await expect(ui.outcome).toContainText(/Nothing was sent.*total/);
  await ui.expectAccessible();
  await ui.field("Value").fill('{"id": "I-2", "total": 5}');
  await ui.send("1");
  expect(await kafka.read(topic, registry.url)).toMatchObject([
    {},
    { value: { id: "I-2", total: "5.00" } },
  ]);

  await ui.button(/^Show suggestions Value subject/).click();
  const subjects = page.locator(".combo-list").getByRole("option");
  await expect(subjects).toContainText([
    `${topic}-valuethis topic`,
    "com.shop.Billrecord",
    "other-value",
  ]);
  await subjects.filter({ hasText: "Bill" }).click();
  await ui.field("Value message type").selectOption("Bill");
  await ui.field("Value").fill('{"id": "B"}');
  await ui.send("1");
  expect((await kafka.read(topic))[2]?.value).toBe("\0\0\0\0\x09\x02\x02\x0a\x01B");
});

test("copies get their own variables, unless those are switched off", async ({
  ui,
  page,
  kafka,
}) => {
  const topic = await kafka.topic("copies");
  await openPanel(ui, topic);
  await ui.button("Examples").click();
  const result = page.getByRole("region", { name: "Result", exact: true });
  await expect(result).toContainText(/random\.uuid: [\da-f-]{36}/);
  await ui.expectAccessible();
  await ui.field("Text with variables").fill("${counter} ${counter} ${mine}");
  await expect(result).toHaveText("1 2 ${mine}");
  await ui.button("Reset").click();
  await expect(result).toContainText("epoch.millis");
  await ui.button("Close").click();

  await ui.field("Key").fill("K${counter}");
  await ui.field("Value").fill("V${counter} of ${index}");
  await ui.field("Copies").fill("1,000");
  await ui.send("1,000");
  await ui.check(/^Fill in variables/).uncheck();
  await ui.field("Copies").fill("1");
  await ui.send("1");
  expect((await kafka.read(topic)).map(({ key, value }) => `${key} ${value}`)).toEqual([
    ...range(1, 1001).map((n) => `K${2 * n - 1} V${2 * n} of ${n}`),
    "K${counter} V${counter} of ${index}",
  ]);
});

test("panels keep their topics and go on sending out of sight, and Stop gives an exact count", async ({
  ui,
  page,
  kafka,
}) => {
  const [slow, other] = [await kafka.topic("slow"), await kafka.topic("other")];
  await openPanel(ui, slow);
  await ui.field("Value").fill("tick");
  await ui.field("Copies").fill("100001");
  await ui.field("Delay between, in ms").fill("50");
  await ui.button(/^Send 100,001 records to .*, in 1 h 23 min$/).click();
  await expect(ui.outcome).toContainText(/Sending[1-9]\d* of 100,001/);
  await ui.expectAccessible();

  await ui.field("Find a topic").fill(other);
  await page.getByRole("option", { name: other }).click();
  await ui.button("Produce").click();
  await ui.field("Value").fill("once");
  await ui.button(/^Send 1 record/).dblclick({ delay: 100 });
  await expect(ui.outcome).toContainText("Sent 1 record");
  await ui.button("Hide the panels").click();
  await ui.button("Show 2 panels").click();
  await expect(ui.field("To topic")).toHaveValue(slow);
  await ui.button("Stop sending").click();
  await expect(ui.outcome).toContainText("Stopped");
  const sent = (await kafka.read(slow)).length;
  await expect(ui.outcome).toContainText(new RegExp(`Stopped: ${sent} records? acknowledged`));
  await expect(ui.outcome).toContainText(`Records not sent: ${sent + 1}–100001`);
  expect(await kafka.read(other)).toMatchObject([{ value: "once" }]);

  await ui.button(/^Send 100,001/).click();
  await expect(ui.outcome).toContainText(/Sending[1-9]/);
  await ui.button(`Stop Produce to ${slow}`).click();
  await expect(ui.outcome).toContainText("Stopped");
  await ui.button(`Close Produce to ${slow}`).click();
  await expect(ui.field("To topic")).toHaveValue(other);
  await ui.button("Show the record at offset 0").click();
  await expect(ui.value).toHaveText("once");
});

test("a template keeps nulls and formats, and is overwritten or deleted only after asking", async ({
  ui,
  kafka,
}) => {
  const topic = await kafka.topic("templated");
  const save = async () => {
    await ui.button("Templates").click();
    await ui.field("Save this record as").fill("ping");
    await ui.button("Save").click();
  };
  await openPanel(ui, topic);
  await ui.field("Value format").selectOption("hex");
  await ui.field("Value").fill("00");
  await addHeader(ui, "none", null);
  await save();
  await ui.field("Value").fill("6869");
  await save();
  await expect(ui.text("Overwrite the template ping?")).toBeVisible();
  await ui.button("Overwrite").click();

  await ui.button("Produce").click();
  await ui.field("Key").fill("to be cleared");
  await ui.button("Templates").click();
  await expect(ui.button("ping")).toBeVisible();
  await ui.expectAccessible();
  await ui.button("ping").click();
  await expect(ui.field("Value")).toHaveText("6869");
  await ui.send("1");
  expect(await kafka.read(topic)).toMatchObject([
    { key: null, value: "hi", headers: [["none", null]] },
  ]);

  await ui.button("Templates").click();
  await ui.button("Delete ping").click();
  await ui.button("Delete").click();
  await expect(ui.text("No template is saved yet.")).toBeVisible();
});

test("a read-only cluster says why nothing can be sent to it", async ({
  ui,
  page,
  launch,
  kafka,
  orders,
}) => {
  await page.goto((await launch(["ui"])).link());
  await ui.field("Name").fill("prod");
  await ui.field("Bootstrap servers").fill(kafka.bootstrap);
  await ui.check("Read-only").check();
  await ui.button("Save and open").click();
  await ui.field("Find a topic").fill(orders);
  await page.getByRole("option", { name: orders }).click();
  await ui.button("Produce").click();
  await expect(ui.text("prod is read-only.")).toBeVisible();
  await expect(ui.button(/^Send \d/)).toBeHidden();
  await ui.expectAccessible();
});

test("an oversized record and a lost server are each said plainly", async ({
  ui,
  page,
  launch,
  kafka,
}) => {
  const topic = await kafka.topic("troubled", [{ value: "x".repeat(9_000_000) }]);
  const ksift = await launch(["ui", "-b", kafka.bootstrap]);
  await page.goto(ksift.link({ topics: topic }));
  await ui.rows.click();
  await page.keyboard.press("e");
  await ui.field("Value").press("y");
  await ui.button(/^Send 1 record/).click();
  await expect(ui.outcome).toContainText(/Nothing was sent.*limit of 8 MiB/);

  await ui.field("Value").press("Control+a");
  await page.keyboard.type("tick");
  await ui.field("Copies").fill("100000");
  await ui.field("Delay between, in ms").fill("50");
  await ui.button(/^Send 100,000/).click();
  await expect(ui.outcome).toContainText(/Sending[1-9]/);
  await ksift.stop();
  await expect(ui.outcome).toContainText(/acknowledged, and the rest of unknown outcome/);
});
