import { expect, keys, range, START, test } from "./support/fixtures";
import { binary } from "./support/kafka";
import { AVRO } from "./support/registry";

test("a whole search works by keyboard alone", async ({ ui, page, orders }) => {
  const { keyboard } = page;
  await ui.open();
  await expect(ui.field("Find a topic")).toBeVisible();
  await keyboard.press("t");
  await keyboard.type(orders);
  await expect(page.getByRole("option", { name: orders })).toBeVisible();
  await keyboard.press("Enter");
  await expect(ui.status).toContainText("60 records");

  await keyboard.type("CANCELLED");
  await keyboard.press("Enter");
  await expect(ui.column("key")).toHaveText(keys(50, 40, 30, 20, 10, 0));
  for (const key of ["Escape", "ArrowDown", "ArrowDown"]) await keyboard.press(key);
  await expect(ui.selected).toContainText("ORD-40");

  // Into the value, down to "amount", and on to its first action.
  for (const key of ["Enter", "ArrowDown", "ArrowDown", "ArrowDown", "Tab"])
    await keyboard.press(key);
  await expect(ui.button("Filter on .value.amount")).toBeFocused();
  await keyboard.press("Enter");
  await expect(ui.column("key")).toHaveText(keys(40));
  await keyboard.press("?");
  await expect(page.getByRole("dialog", { name: "Keyboard shortcuts" })).toBeVisible();
  await ui.expectAccessible();
});

test("topics are chosen by ticking several, by regex or by group", async ({ ui, page, kafka }) => {
  const values = (...values: string[]) => values.map((value) => ({ value }));
  const east = await kafka.topic("eu-east", values("e0", "e1", "e2"));
  const west = await kafka.topic("eu-west", values("w0"));
  const group = `${kafka.prefix}-billing`;
  await kafka.commit(group, east, 2);

  await ui.open();
  await ui.field("Find a topic").fill(`${kafka.prefix}-eu`);
  await page.getByRole("option", { name: west }).click();
  await expect(ui.column("value")).toHaveText(["w0"]);
  await page
    .getByRole("option", { name: east })
    .first()
    .getByTitle("Search several topics")
    .click();
  await expect(ui.column("topic")).toHaveText([west, east, east, east]);

  await ui.field("Find a topic").fill(`/^${kafka.prefix}-eu-w/`);
  await ui.field("Find a topic").press("Enter");
  await expect(ui.column("value")).toHaveText(["w0"]);

  await ui.choose("Choose topics by", "Groups");
  await ui.field("Find a group").fill(group);
  await page.getByRole("option", { name: group }).click();
  await expect(ui.column("value")).toHaveText(["e2", "e1", "e0"]);
  await ui.button(/^Range/).click();
  await ui.button("Not yet consumed").click();
  await expect(ui.column("value")).toHaveText(["e2"]);
});

test("ranges by time, duration and offset run in either direction", async ({ ui, orders }) => {
  await ui.search(orders);
  await ui.apply("Range", { From: "2026-03-01 10:05", To: String(START + 8 * 60_000) });
  await expect(ui.column("key")).toHaveText(keys(5, 6, 7));
  await ui.apply("Range", { To: "", Duration: "PT2M" });
  await expect(ui.column("key")).toHaveText(keys(5, 6));
  await ui.apply("Range", { From: "2026-03-01 11:20", "Time zone": "Europe/Berlin" });
  await expect(ui.column("key")).toHaveText(keys(20, 21));
  await ui.pick(/^Order/, "Newest first");
  await expect(ui.column("key")).toHaveText(keys(21, 20));
  await ui.apply("Range", { From: "", Duration: "", Offsets: "0..0" });
  await expect(ui.column("key")).toHaveText(keys(0, 1, 2));

  await ui.button(/^Range/).click();
  await ui.button("Last hour").click();
  await expect(ui.text("No record in this range")).toBeVisible();
  await ui.button("Search everything").click();
  await expect(ui.status).toContainText("60 records");
});

test("Recent shares the page evenly among the partitions", async ({ ui, kafka }) => {
  const records = range(0, 40).map((n) => ({
    value: `v${n}`,
    partition: n < 20 ? 0 : 1,
    timestamp: START + n,
  }));
  await ui.search(await kafka.topic("uneven", records, 2), { limit: 4 });
  await ui.button(/^Range/).click();
  await ui.button("Recent").click();
  await expect(ui.column("value")).toHaveText(["v18", "v19", "v38", "v39"]);
});

test.describe("in Tokyo", () => {
  test.use({ timezoneId: "Asia/Tokyo" });

  test("a row's shown time, typed as From, puts that row first", async ({ ui, page, orders }) => {
    await ui.search(orders);
    await expect(ui.button("Sort by Time (Asia/Tokyo)")).toBeVisible();
    const shown = await ui.column("timestamp").nth(7).innerText();
    expect(shown).toBe("2026-03-01 19:07:00.000");
    await ui.button(/^Range/).click();
    await expect(ui.text("Times are in Asia/Tokyo")).toBeVisible();
    await ui.field("From").fill(shown);
    await ui.field("From").press("Enter");
    await expect(ui.column("key").first()).toHaveText("ORD-7");
    expect(new URL(page.url()).searchParams.get("zone")).toBe("Asia/Tokyo");
  });
});

test("partitions are ticked in a table of their offsets, and refreshed with the subjects", async ({
  ui,
  page,
  kafka,
  registry,
}) => {
  const topic = await kafka.topic(
    "growing",
    [{ value: "a" }, { value: "b", partition: 1 }, { value: "c", partition: 1 }],
    2,
  );
  await ui.search(topic);
  await ui.button(/^Partitions/).click();
  await expect(page.getByRole("row").nth(2).getByRole("cell")).toHaveText([
    "1",
    /\d/,
    "1",
    "0",
    "2",
    "2",
  ]);
  await kafka.grow(topic, 3);
  await ui.button("Refresh").click();
  await expect(ui.text("3 partitions")).toBeVisible();
  await page.getByRole("checkbox", { name: "1" }).check();
  await ui.button("Apply").click();
  await expect(ui.column("value")).toHaveText(["b", "c"]);

  registry.subjects.clear();
  await ui.button(/^Formats/).click();
  await expect(ui.text("0 subjects")).toBeVisible();
  registry.subjects.set(`${topic}-value`, AVRO);
  await ui.button("Refresh").click();
  await expect(ui.text(`including ${topic}-value`)).toBeVisible();
});

test("text, regex and key conditions look where they are told, and hold together", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders);
  await ui.field("Text to find").fill("cancelled");
  await ui.button("Search").click();
  await expect(ui.column("key")).toHaveText(keys(5, 35));

  await ui.button("Match case").click();
  await ui.button("in all parts").click();
  await page.getByRole("checkbox", { name: "Headers" }).uncheck();
  await page.keyboard.press("Escape");
  await ui.button("Search").click();
  await expect(ui.column("key")).toHaveText(keys(0, 10, 20, 30, 40, 50));

  await ui.button("Regular expression").click();
  await ui.field("Text to find").fill("^ORD-1[12]?$");
  await ui.button("Search").click();
  await expect(ui.column("key")).toHaveText(keys(1, 11, 12));

  await ui.choose("Search by", "Key");
  await ui.field("Exact key").fill("ORD-2");
  await ui.button("Search").click();
  await expect(ui.text("No match in this range")).toBeVisible();
  await ui.button("Remove the Text condition").click();
  await expect(ui.column("key")).toHaveText(keys(2));
});

test("the kJQ editor colours, completes real fields, marks mistakes and remembers", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders);
  await ui.choose("Search by", "kJQ");
  const editor = ui.field("kJQ filter");
  await expect(editor).toBeFocused();
  await page.keyboard.type(".value.amo");
  await page.getByRole("option", { name: /^\.value\.amount/ }).click();
  await editor.pressSequentially(" > ");
  await expect(editor).toHaveAttribute("aria-invalid", "true");
  await expect(editor.locator(".mistake")).toHaveCount(1);
  await expect(ui.text(/^Expected/)).toBeVisible();
  await ui.expectAccessible();

  await editor.pressSequentially("58");
  await expect(editor.locator(".syntax-number")).toHaveText("58");
  await editor.press("Enter");
  await expect(ui.column("key")).toHaveText(keys(58, 59));

  await editor.fill('.value.staus == "PAID"');
  await ui.button("Search").click();
  await expect(ui.text(/did you mean .*status/)).toBeVisible();
  await editor.press("ArrowUp");
  await expect(editor).toHaveText(".value.amount > 58");
  await ui.pick("History", ".value.amount > 58");
  await expect(ui.column("key")).toHaveText(keys(58, 59));
});

test("a projection becomes columns", async ({ ui, orders }) => {
  await ui.search(orders, { offsets: "1..1" });
  await ui.apply("Columns", {
    "Column expressions": "twice: .value.amount * 2, .value.customer.name ",
  });
  await expect(ui.button("Sort by twice")).toBeVisible();
  await expect(ui.column("cell 0")).toHaveText([/^7\b/, /^9\b/, /^11\b/]);
  await expect(ui.column("cell 1")).toHaveText(["Customer 3", "Customer 4", "Customer 5"]);
});

test("formats decode each part, and poison records are shown, left out or singled out", async ({
  ui,
  kafka,
}) => {
  const topic = await kafka.topic("poison", [
    {
      key: binary([0, 0, 0, 0, 0, 0, 0, 42]),
      value: '{"ok":1}',
      headers: [["try", binary([0, 0, 0, 3])]],
    },
    { value: '{"cut' },
  ]);
  await ui.search(topic);
  await ui.apply("Formats", { Key: "int64", Value: "json", Headers: "int32" });
  await expect(ui.column("key")).toHaveText(["42", "null"]);
  await ui.rows.first().click();
  await ui.detail.getByRole("tab", { name: "Headers" }).click();
  await expect(ui.detail.getByRole("definition")).toHaveText("3");

  await ui.rows.last().click();
  await ui.detail.getByRole("tab", { name: "Value" }).click();
  await expect(ui.detail.getByRole("alert")).toContainText(/cannot be decoded\. .*JSON/);
  await expect(ui.detail).toContainText("7b 22 63 75 74");
  await ui.expectAccessible();

  for (const [choice, value] of [
    ["Leave out", '{"ok":1}'],
    ["Only these", /undecodable/],
  ] as const) {
    await ui.button(/^Formats/).click();
    await ui.choose("Undecodable (poison) records", choice);
    await ui.button("Apply").click();
    await expect(ui.column("value")).toHaveText([value]);
  }
});

test("an open transaction is named, and uncommitted reading labels its records", async ({
  ui,
  kafka,
}) => {
  const topic = await kafka.topic("transactions");
  await kafka.transact(topic, [{ value: "paid" }], "commit");
  await kafka.transact(topic, [{ value: "refunded" }], "abort");
  await kafka.transact(topic, [{ value: "held" }], "leave open");
  await ui.search(topic);
  await expect(ui.column("value")).toHaveText(["paid"]);
  await expect(ui.text("An open transaction holds back 1 match")).toBeVisible();
  await ui.button("Show uncommitted").click();
  await expect(ui.column("value")).toHaveText(["paid", "abortedrefunded", "pendingheld"]);
});

test("the form collapses, by hand or after a search, and Enter still searches", async ({
  ui,
  page,
  kafka,
}) => {
  const topic = await kafka.topic("collapse", [{ value: "a" }]);
  await ui.search(topic);
  await ui.button("Collapse the form").click();
  await expect(ui.field("Text to find")).toBeHidden();
  await kafka.produce(topic, [{ value: "b" }]);
  await page.keyboard.press("Enter");
  await expect(ui.column("value")).toHaveText(["a", "b"]);

  await page.keyboard.press("/");
  await ui.button("Options").click();
  await page.getByRole("checkbox", { name: "Collapse the form after a search" }).check();
  await ui.button("Apply").click();
  await expect(ui.field("Text to find")).toBeHidden();
});
