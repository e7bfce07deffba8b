// biome-ignore-all lint/suspicious/noTemplateCurlyInString: they are ksift's variables
import { expect, range, START, test } from "./support/fixtures";
import { binary, type KafkaRecord } from "./support/kafka";
import { AVRO } from "./support/registry";

test("what is not edited is re-produced as its original bytes, even if trimmed", async ({
  ui,
  page,
  kafka,
}) => {
  const original: KafkaRecord = {
    key: binary([0xff, 0, 0x80]),
    value: `{ "a":1.50,\r\n"b":"\\u00f6 \${counter} ${"x".repeat(2_000_000)}" }`,
    partition: 2,
    headers: [
      ["hop", "a"],
      ["n", binary([0xfe, 3])],
      ["hop", "b"],
      ["none", null],
    ],
  };
  const topic = await kafka.topic("again", [original], 3);
  await ui.search(topic, { trim: 1000 });
  await ui.rows.click();
  await ui.button("Re-produce").click();
  await expect(ui.text("original bytes")).toHaveCount(2);
  await expect(ui.field("Partition")).toHaveValue("original");
  await ui.expectAccessible();
  await ui.send("1");

  await ui.field("Key format").selectOption("string");
  await ui.field("Key").fill("mended");
  await page.getByRole("group", { name: "Header 1" }).getByRole("button").click();
  await page.getByRole("group", { name: "Header 2" }).getByLabel("Header value").fill("c");
  await ui.send("1");
  const headers = [
    ["n", binary([0xfe, 3])],
    ["hop", "c"],
    ["none", null],
  ];
  expect(await kafka.read(topic)).toMatchObject([
    original,
    original,
    { ...original, key: "mended", headers },
  ]);
});

test("a selection is re-produced to another topic, with one record mended by its schema", async ({
  ui,
  page,
  kafka,
  registry,
}) => {
  const invoice = (n: number) => ({
    key: `k${n}`,
    value: binary([0, 0, 0, 0, AVRO, 4], `I${n}`, [2, n]),
    timestamp: START + n,
  });
  const [failed, fresh] = [
    await kafka.topic("failed", range(0, 5).map(invoice)),
    await kafka.topic("fresh"),
  ];
  registry.subjects.set(`${failed}-value`, AVRO);
  await ui.search(failed, { order: "newest" });
  await ui.rows.nth(0).click();
  await page.keyboard.press("Shift+ArrowDown");
  await ui.rows.nth(3).click({ modifiers: ["Control"] });
  await expect(ui.selected).toHaveText([/k4/, /k3/, /k1/]);
  await ui.pick("Send", "Re-produce 3 selected records…");
  await ui.suggest("To topic", fresh);
  await ui.button("Next record").click();
  await expect(ui.field("Key")).toHaveText("k3");
  await expect(ui.field("Value subject")).toHaveValue(`${failed}-value`);
  await ui.button("Lay out").click();
  await expect(ui.field("Value")).toContainText('"total": 0.03');
  await ui.button("Revert the value").click();
  await expect(ui.text("original bytes")).toHaveCount(2);
  await ui.field("Value").fill('{"id":"mended","total":1}');
  await ui.button("Next record").click();
  await ui.check("Keep the original timestamp").check();
  await ui.send("3");
  await expect(ui.outcome.getByRole("row")).toContainText([/Record/, /1acknowledged00/, /2/, /3/]);
  await ui.expectAccessible();
  expect(await kafka.read(fresh, registry.url)).toMatchObject([
    { key: "k1", value: { id: "I1", total: "0.01" }, timestamp: START + 1 },
    { key: "k3", value: { id: "mended", total: "1.00" }, timestamp: START + 3 },
    { key: "k4", value: { id: "I4", total: "0.04" }, timestamp: START + 4 },
  ]);
});

test("a replay copies just what its dry run counted, to the topics that a header names", async ({
  ui,
  page,
  kafka,
}) => {
  const [a, b] = [await kafka.topic("redriven-a"), await kafka.topic("redriven-b")];
  const letter = (value: string, topic: string): KafkaRecord => ({
    value,
    headers: [["from", topic]],
  });
  const dead = await kafka.topic("dead", [
    letter("retry 1", a),
    letter("drop", a),
    letter("retry 2", b),
    letter("retry 3", a),
  ]);
  await ui.search(dead, { text: "retry", order: "newest", select: ".value" });
  await ui.pick("Send", "Replay every match…");
  await ui.choose("Copy them to", "The topic that a header names");
  await ui.field("Header").fill("form");
  await ui.button("Dry run").click();
  await expect(ui.outcome).toContainText(/Nothing was sent.*form/);
  await ui.field("Header").fill("from");
  await ui.button("Dry run").click();
  await expect(page.getByRole("status", { name: "Dry run" })).toContainText(
    `3 records would be copied2 to ${a}1 to ${b}`,
  );
  await ui.expectAccessible();
  expect(await kafka.read(a)).toEqual([]);

  await kafka.produce(dead, [letter("retry, but after the dry run", a)]);
  await ui.button(/^Replay 3 records/).click();
  await expect(ui.outcome).toContainText("Sent 3 records");
  expect(await kafka.read(a)).toMatchObject([letter("retry 1", a), letter("retry 3", a)]);
  expect(await kafka.read(b)).toMatchObject([letter("retry 2", b)]);
});

test("a replay with a rate limit is stopped, and resumes with nothing lost", async ({
  ui,
  kafka,
  orders,
}) => {
  const copy = await kafka.topic("replayed", [], 3);
  await ui.search(orders);
  await ui.pick("Send", "Replay every match…");
  await ui.suggest("To topic", copy);
  await ui.check("Keep the original timestamps").check();
  await ui.field("Records a second").fill("1");
  await ui.button("Dry run").click();
  await ui.button(/^Replay 60 records to .*, in 1 min$/).click();
  await expect(ui.outcome).toContainText(/Sending[1-9]\d* of 60/);
  await ui.button("Stop sending").click();
  await expect(ui.text("repeats nothing")).toBeVisible();
  await ui.expectAccessible();
  const first = (await kafka.read(copy)).length;
  await ui.button(/^Resume/).click();
  await expect(ui.outcome).toContainText(/Sending[1-9]/);
  await ui.button("Stop sending").click();
  await expect(ui.text("repeats nothing")).toBeVisible();
  const sent = (await kafka.read(copy)).length;
  expect(sent).toBeGreaterThan(first);

  // A resumption that fails keeps its cursor.
  await ui.field("Records a second").clear();
  await ui.field("To topic").fill(`${copy}-mistyped`);
  await ui.field("To topic").press("Escape");
  await ui.button(/^Resume/).click();
  await expect(ui.outcome).toContainText("not found");
  await ui.suggest("To topic", copy);
  await ui.button("Dry run").click();
  await ui.button(new RegExp(`^Replay ${60 - sent} records`)).click();
  await expect(ui.outcome).toContainText(/^Sent/);
  expect(await kafka.read(copy)).toEqual(await kafka.read(orders));
});
