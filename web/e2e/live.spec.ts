import { expect, range, START, test } from "./support/fixtures";

const values = (first: number, end: number) => range(first, end).map((n) => ({ value: `v${n}` }));

test("new records arrive on top, the selection stays put, and Pause holds the table", async ({
  ui,
  kafka,
}) => {
  const topic = await kafka.topic("live", [{ value: "before" }]);
  await ui.search(topic);
  await ui.button("Live").click();
  await ui.awaitLive();
  await kafka.produce(
    topic,
    values(0, 5).map((record) => ({ ...record, timestamp: START })),
  );
  await expect(ui.column("value")).toHaveText(["v4", "v3", "v2", "v1", "v0"]);

  await ui.rows.nth(1).click();
  await kafka.produce(topic, values(5, 100));
  await expect(ui.status).toContainText("Showing 100");
  await expect(ui.selected).toContainText("v3");
  await expect(ui.selected).toBeInViewport();
  await ui.expectAccessible();
  await ui.button(/newer$/).click();

  await ui.button("Pause").click();
  await kafka.produce(topic, values(100, 102));
  await expect(ui.status).toContainText("paused, 2 since");
  await expect(ui.column("value").first()).toHaveText("v99");
  await ui.button("Resume").click();
  await expect(ui.status).toContainText("Showing 102");
  await expect(ui.value).toHaveText("v3");

  await ui.button("Stop live").click();
  await expect(ui.status).toContainText(/Showing 102.*stopped/);
  await ui.button("Sort by Offset").click();
  await expect(ui.column("value").first()).toHaveText("v0");
});

test("counters move while nothing matches, and a match makes a sound", async ({
  ui,
  page,
  kafka,
}) => {
  await page.addInitScript(() => {
    OscillatorNode.prototype.start = () => console.log("beep");
    OscillatorNode.prototype.stop = () => {};
    Object.defineProperty(BaseAudioContext.prototype, "currentTime", {
      get: () => performance.now(),
    });
  });
  let beeps = 0;
  page.on("console", (message) => message.text() === "beep" && beeps++);
  const topic = await kafka.topic("rare");
  await ui.tail(topic, { text: "needle" });
  await ui.button("Sound for each match").click();
  await kafka.produce(topic, values(0, 70));
  await expect(ui.status).toContainText(/Showing 0.*70 received · 0 matched/);
  const before = beeps;
  await kafka.produce(topic, [{ value: "a needle" }]);
  await expect(ui.column("value")).toHaveText(["a needle"]);
  await expect.poll(() => beeps).toBe(before + 1);
});

test("a flood fills a bounded table and says how many were not shown", async ({ ui, kafka }) => {
  const topic = await kafka.topic("flood");
  await ui.tail(topic, { limit: 100 });
  await kafka.produce(topic, values(0, 40_000));
  await expect(ui.status).toContainText(
    /Showing 100.*40,000 received · 40,000 matched · [\d,]+ too fast to show/,
  );
  await expect(ui.column("value").first()).toHaveText("v39999");
});

test("eight streams go on in the background, block nothing, and end with their tabs", async ({
  ui,
  page,
  kafka,
  orders,
}) => {
  const topic = await kafka.topic("eight");
  const sent: string[] = [];
  page.on("websocket", (socket) =>
    socket.on("framesent", ({ payload }) => sent.push(JSON.parse(String(payload)).type)),
  );
  const tabs = page.getByRole("navigation", { name: "Open searches" });
  const open = async (name: string) => {
    await ui.field("Find a topic").fill(name);
    await page.getByRole("option", { name }).click();
    await expect(ui.status).toContainText("end of range");
  };
  await ui.open();
  for (const _ of range(0, 8)) {
    await open(topic);
    await ui.button("Live").click();
    await ui.awaitLive();
  }
  await open(orders);
  await expect(ui.status).toContainText("60 records");
  await ui.rows.first().click();
  await ui.detail.getByRole("tab", { name: "Bytes" }).click();
  await expect(ui.detail).toContainText("7b 22");

  await kafka.produce(topic, values(0, 3));
  await expect(tabs.getByRole("button", { name: /live · 3 new/ })).toHaveCount(8);
  await expect(page).toHaveTitle(/^● .* 3 new/);
  await tabs.getByRole("button", { name: /live/ }).first().click();
  await expect(ui.column("value")).toHaveText(["v2", "v1", "v0"]);
  for (const _ of range(0, 8)) await ui.button(`Close ${topic}`).first().click();
  await expect.poll(() => sent.filter((type) => type === "stop").length).toBe(8);
  await expect(page).toHaveTitle("ksift");
});

test("a deleted topic is named, and the stream stops once it has no other", async ({
  ui,
  page,
  kafka,
}) => {
  const [first, last] = [await kafka.topic("first", [], 2), await kafka.topic("last")];
  await ui.tail(`${first},${last}`);
  await kafka.delete(first);
  await expect(ui.text(`Topic ${first} was deleted.`)).toBeVisible();
  await kafka.produce(last, values(0, 1));
  await expect(ui.column("value")).toHaveText(["v0"]);
  await kafka.delete(last);
  await expect(page.getByRole("alert")).toContainText(
    `The stream stopped. Topics ${first}, ${last} were deleted`,
  );
  await expect(ui.button("Live")).toBeVisible();
  await expect(ui.column("value")).toHaveText(["v0"]);
});

test("an error stops the stream, gives the reason and keeps the rows", async ({
  ui,
  page,
  kafka,
  launch,
}) => {
  const topic = await kafka.topic("doomed");
  const ksift = await launch(["ui", "-b", kafka.bootstrap]);
  await page.goto(ksift.link({ topics: topic, live: true }));
  await ui.awaitLive();
  await kafka.produce(topic, values(0, 2));
  await expect(ui.rows).toHaveCount(2);
  await ksift.stop();
  await expect(ui.text("The stream stopped. The ksift server does not answer")).toBeVisible();
  await expect(ui.button("Live")).toBeVisible();
  await expect(ui.column("value")).toHaveText(["v1", "v0"]);
});

test("a stream goes on while the browser draws no frames, as in a hidden window", async ({
  ui,
  page,
  kafka,
}) => {
  const topic = await kafka.topic("hidden");
  await ui.tail(topic);
  await page.evaluate(() => {
    window.requestAnimationFrame = () => 0;
    Object.defineProperty(document, "hidden", { value: true });
    document.dispatchEvent(new Event("visibilitychange"));
  });
  await kafka.produce(topic, values(0, 9000));
  await expect(page).toHaveTitle(/9,000 new/);
});
