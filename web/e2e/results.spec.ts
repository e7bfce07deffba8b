import { expect, keys, range, START, test } from "./support/fixtures";
import { binary } from "./support/kafka";

test("Next, Previous and Continue give each record once, in either direction", async ({
  ui,
  kafka,
}) => {
  const partitionOf = (n: number) => (n < 7 ? 0 : n < 8 ? 1 : 2);
  const records = range(0, 20).map((n) => ({
    value: `v${n}`,
    partition: partitionOf(n),
    timestamp: START + n,
  }));
  const topic = await kafka.topic("pages", records, 3);
  for (const order of ["oldest", "newest"]) {
    const all = records.map(({ value }) => value);
    if (order === "newest") all.reverse();
    await ui.search(topic, { limit: 5, order });
    await expect(ui.column("value")).toHaveText(all.slice(0, 5));
    await ui.button("Next page").click();
    await expect(ui.column("value")).toHaveText(all.slice(5, 10));
    await expect(ui.status).toContainText("50%");
    await ui.button("Previous page").click();
    await expect(ui.column("value")).toHaveText(all.slice(0, 5));
    for (const count of [10, 15, 20]) {
      await ui.button("Continue").click();
      await expect(ui.column("value")).toHaveText(all.slice(0, count));
    }
    await expect(ui.status).toContainText("100%");
  }
});

test("records produced since a search are loaded on request", async ({ ui, kafka }) => {
  const topic = await kafka.topic("newer", [{ value: "a" }]);
  await ui.search(topic, { order: "newest" });
  await kafka.produce(topic, [{ value: "b" }, { value: "c" }]);
  await ui.button("Load newer").click();
  await expect(ui.column("value")).toHaveText(["c", "b", "a"]);

  await ui.search(topic);
  await kafka.produce(topic, [{ value: "d" }]);
  await ui.button("Load newer").click();
  await expect(ui.column("value")).toHaveText(["a", "b", "c", "d"]);
});

test("a search continues by itself up to a result limit or a scan limit", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders, { limit: 10, result_limit: 35 });
  await expect(ui.status).toContainText("35 records");
  await ui.search(orders, {
    limit: 1,
    result_limit: 1000,
    partitions: "0",
    scan_limit: 15,
    text: "CANCELLED",
  });
  await expect(ui.status).toContainText("scan limit reached");
  await expect(ui.column("key")).toHaveText(keys(0, 30));
  await expect(page.getByRole("progressbar")).toHaveAttribute("aria-valuenow", "75");

  await ui.search(orders, { partitions: "2", scan_limit: 10, text: "ORD-59" });
  await expect(ui.text("No match in the part that was read")).toBeVisible();
  await ui.button("Keep searching").click();
  await expect(ui.column("key")).toHaveText(keys(59));
});

test("Stop keeps what has arrived, and Continue loses nothing", async ({ ui, page, kafka }) => {
  const topic = await kafka.topic(
    "long",
    range(0, 30_000).map((n) => ({ value: `${n} ${"x".repeat(200)}` })),
  );
  // The server waits for acknowledgements, so holding them back keeps the search running.
  let held: (() => void)[] | undefined = [];
  await page.routeWebSocket(/streams/, (socket) => {
    const server = socket.connectToServer();
    socket.onMessage((message) => {
      const { type } = JSON.parse(String(message));
      if (type === "ack" && held) return held.push(() => server.send(message));
      server.send(message);
      if (type !== "stop") return;
      for (const send of held ?? []) send();
      held = undefined;
    });
  });
  await ui.open({ topics: topic, order: "oldest", limit: 50_000 });
  await ui.button("Stop").click();
  await expect(ui.status).toContainText("stopped");
  await expect(ui.status).not.toContainText("30,000 records");
  await ui.button("Continue").click();
  await expect(ui.status).toContainText("30,000 records");

  expect(await ui.rows.count()).toBeLessThan(60);
  await ui.list.press("End");
  await expect(ui.selected).toContainText("29999 x");
  await expect(ui.selected).toHaveAttribute("aria-posinset", "30000");
  await expect(ui.selected).toBeInViewport();
  await ui.button("Sort by Offset").click();
  await ui.button(/^Sort by Offset/).click();
  await expect(ui.column("offset").first()).toHaveText("29999");
});

test("columns sort numbers by value, and the selection follows its row", async ({ ui, orders }) => {
  await ui.search(orders, {
    select: ".value.amount",
    filter: ".value.amount > 8 and .value.amount < 12",
  });
  await ui.rows.first().click();
  await ui.button("Sort by value.amount").click();
  await ui.button("Sort by value.amount, now ascending").click();
  await expect(ui.column("cell 0")).toHaveText(["11.50", "10.50", "9.50", "8.50"]);
  await expect(ui.selected).toContainText("ORD-8");
});

test("the context table gives each partition's coverage over all pages", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders, { text: "CANCELLED", limit: 4 });
  await ui.button("Continue").click();
  await expect(ui.status).toContainText(/6 matches.*60 read \(100%\) · [\d.]+ KB/);
  await ui.button("Context").click();
  await expect(page.getByRole("row")).toHaveCount(4);
  await expect(page.getByRole("row").nth(2).getByRole("cell")).toHaveText([
    orders,
    "1",
    "0",
    "20",
    "20",
    "2",
    "0",
    "0",
    "0",
    "100%",
  ]);
  await ui.expectAccessible();
});

test("Ctrl+F narrows the loaded rows by text or kJQ", async ({ ui, page, orders }) => {
  await ui.search(orders, { limit: 25 });
  await page.keyboard.press("Control+f");
  await ui.field("Find in loaded rows").fill("customer 3");
  await expect(ui.column("key")).toHaveText(keys(3, 10, 17, 24));
  await expect(ui.text("4 of 25 loaded rows")).toBeVisible();
  await expect(ui.rows.first().locator("mark")).toHaveText("Customer 3");

  await ui.choose("Find by", "kJQ");
  await ui.field("Find in loaded rows").fill(".value.amount > 23");
  await expect(ui.column("key")).toHaveText(keys(23, 24));
  await ui.field("Find in loaded rows").fill(".value.amount > )");
  await expect(ui.field("Find in loaded rows")).toHaveAttribute("aria-invalid", "true");
  await ui.button("Close find").click();
  await expect(ui.column("key").first()).toHaveText("ORD-0");
});

test("dragging across the timeline narrows the range", async ({ ui, page, orders }) => {
  await ui.search(orders);
  const timeline = page.getByRole("img", { name: /^Timeline/ });
  const { width } = (await timeline.boundingBox()) ?? { width: 0 };
  // The timeline spans the 59.5 minutes from the first order to the end of the last one's bar.
  const at = (minutes: number) => ({ x: (width * minutes) / 59.5, y: 20 });
  await timeline.dragTo(timeline, { sourcePosition: at(9.7), targetPosition: at(13.2) });
  await expect(ui.column("key")).toHaveText(keys(10, 11, 12, 13));
  await expect(ui.button(/^Range/)).toContainText("10:09:30");
});

test("the timeline shows how far a search has come, also past its last match", async ({
  ui,
  page,
  kafka,
}) => {
  const records = range(0, 6).map((n) => ({ value: `v${n}`, timestamp: START + n * 60_000 }));
  const topic = await kafka.topic("stepwise");
  // A search tells the time by batches.
  for (const record of records) await kafka.produce(topic, [record]);
  await ui.search(topic, { text: "v0", scan_limit: 4 });
  await expect(page.getByRole("img", { name: /^Timeline/ })).toHaveAccessibleName(
    /from 2026-03-01 10:00:00.000 to 2026-03-01 10:03:00.000/,
  );
  await expect(ui.text("not loaded")).toBeVisible();
});

test("advice on formats is given beside the rows", async ({ ui, kafka }) => {
  const topic = await kafka.topic("framed", [{ value: binary([0, 0, 0, 0, 7, 6], "I-1", [2, 1]) }]);
  await ui.search(topic, { value_format: "string" });
  await expect(ui.rows).toHaveCount(1);
  await expect(ui.text("set the value format to auto")).toBeVisible();
});

test("display options apply, outlast a reload, and reset", async ({ ui, page, orders }) => {
  await ui.search(orders, { offsets: "0..1", partitions: "0" });
  await ui.button("Display").click();
  await ui.field("Order rows by").selectOption("Offset, descending");
  await ui.choose("Values", "Sorted");
  await ui.choose("Times", "UNIX");
  await ui.choose("Sizes", "Integer");
  for (const name of ["Age", "Topic", "Headers", "Key size", "Value size", "Record size"]) {
    await page.getByRole("checkbox", { name }).check();
  }
  await page.getByRole("checkbox", { name: "Partition" }).uncheck();
  await ui.expectAccessible();

  await page.reload();
  const cells = [
    String(START + 180_000),
    /\d d ago/,
    orders,
    "1",
    "ORD-3",
    /PAID/,
    "source=web",
    "5",
    "64",
    "78",
    "json",
  ];
  await expect(ui.rows.first().locator("[data-column]")).toHaveText(cells);
  await ui.rows.first().click();
  await expect(ui.value).toHaveText(
    '{"amount": 3.50,"customer": {"name": "Customer 3"},"status": "PAID"}',
  );
  await ui.button("Display").click();
  await ui.choose("Values", "Raw");
  await expect(ui.value).toHaveText(
    '{"status":"PAID","amount":3.50,"customer":{"name":"Customer 3"}}',
  );

  await ui.button("Reset to default").click();
  await page.keyboard.press("Escape");
  await expect(ui.rows.first().locator("[data-column]")).toHaveText([
    "2026-03-01 10:00:00.000",
    "0",
    "0",
    "ORD-0",
    /CANCELLED/,
    "json",
  ]);
});

for (const colorScheme of ["light", "dark"] as const) {
  test(`the ${colorScheme} theme is accessible`, async ({ ui, page, orders }) => {
    await page.emulateMedia({ colorScheme });
    await ui.search(orders, { text: "CANCELLED", select: ".value.amount" });
    await ui.rows.nth(1).click();
    await ui.expectAccessible();
    await ui.button(/^Range/).click();
    await ui.expectAccessible();
  });
}
