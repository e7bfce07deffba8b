import { once } from "node:events";
import { type AddressInfo, connect, createServer } from "node:net";
import { pipeline } from "node:stream";
import { expect, range, test } from "./support/fixtures";

/** A door to the broker, which hangs up on everyone until it is opened. */
async function closedDoor(bootstrap: string) {
  const { hostname, port } = new URL(`tcp://${bootstrap}`);
  const server = createServer((socket) => {
    if (door.isOpen) pipeline(socket, connect(Number(port), hostname), socket, () => {});
    else socket.destroy();
  }).unref();
  await once(server.listen(0, "127.0.0.1"), "listening");
  const door = { address: `127.0.0.1:${(server.address() as AddressInfo).port}`, isOpen: false };
  return door;
}

test("the first page adds a cluster by form; another is pasted, switched to and removed", async ({
  ui,
  page,
  launch,
  kafka,
  orders,
}) => {
  await page.goto((await launch(["ui"])).link());
  await expect(ui.text("Connect to Kafka")).toBeVisible();
  await ui.field("Bootstrap servers").fill((await closedDoor(kafka.bootstrap)).address);
  await ui.button("Test").click();
  await expect(ui.text("The connection does not work")).toBeVisible();
  await ui.expectAccessible();
  await ui.field("Bootstrap servers").fill(kafka.bootstrap);
  await ui.button("Test").click();
  await expect(ui.text("The connection works")).toBeVisible();
  await ui.button("Save and open").click();
  await expect(ui.field("Name")).toHaveAttribute("aria-invalid", "true");
  await ui.field("Name").fill("dev");
  await ui.button("Save and open").click();
  await ui.field("Find a topic").fill(orders);
  await expect(page.getByRole("option", { name: orders })).toContainText("60");
  await page.getByRole("option", { name: orders }).click();
  await expect(ui.status).toContainText("60 records");

  await ui.pick(/^Cluster/, "Add a cluster…");
  await ui.choose("How to give the settings", "Paste properties");
  await ui.field("Name").fill("prod");
  await ui.field("Properties").fill(`bootstrap.servers=${kafka.bootstrap}\nsecurity.protocol=SSH`);
  await ui.button("Save and open").click();
  await expect(ui.field("Properties")).toHaveAccessibleDescription(/security\.protocol/);
  await ui.field("Properties").fill(`# Production\r\nbootstrap.servers = ${kafka.bootstrap}\r\n`);
  await page.getByRole("checkbox", { name: "Read-only" }).check();
  await ui.button("Save and open").click();
  await expect(ui.button(/^Cluster/)).toContainText("prodread-only");
  await ui.pick(/^Cluster/, "Test the connection");
  await expect(ui.text("The connection works")).toBeVisible();
  await ui.button("Close").click();

  await ui.pick(/^Cluster/, /^dev/);
  await expect(page).toHaveURL(/cluster=dev/);
  await ui.pick(/^Cluster/, "Remove dev…");
  await ui.button("Remove").click();
  await expect(ui.button(/^Cluster/)).toContainText("prod");
});

test("of 10,000 topics only those in view are drawn and asked about", async ({ ui, page }) => {
  const topics = range(0, 10_000).map((n) => ({
    name: `topic-${n}`,
    partitions: 6,
    internal: false,
  }));
  const asked: string[] = [];
  await page.route("**/topics", (route) => route.fulfill({ json: { topics } }));
  await page.route("**/topic-details", (route) => {
    asked.push(...route.request().postDataJSON().names);
    return route.fulfill({ json: { topics: [] } });
  });
  await ui.open();
  await page.getByRole("listbox", { name: "Topics" }).press("End");
  await expect(page.getByRole("option", { name: "topic-9999" })).toBeInViewport();
  await expect.poll(() => asked).toContain("topic-9999");
  expect(await page.getByRole("option").count()).toBeLessThan(50);
  expect(asked.length).toBeLessThan(100);
  await ui.expectAccessible();
  await ui.field("Find a topic").fill("topic-777");
  await expect(page.getByRole("option")).toHaveCount(11);
});

test("a bad field is marked where it was typed", async ({ ui, orders }) => {
  await ui.search(orders, { regex: true });
  await ui.field("Text to find").fill("(open");
  await expect(ui.field("Text to find")).toHaveAttribute("aria-invalid", "true");
  await ui.button("Clear").click();

  await ui.button(/^Range/).click();
  for (const [name, text, reason] of [
    ["From", "1767225600", /probably seconds/],
    ["Offsets", "5..3", /lower offset comes first/],
    ["Time zone", "Mars/Olympus", /Europe\/Berlin/],
  ] as const) {
    await ui.field(name).fill(text);
    await expect(ui.field(name)).toHaveAccessibleDescription(reason);
    await ui.button("Reset").click();
  }
  await ui.button("Apply").click();

  await ui.apply("Partitions", { Partitions: "9" });
  await ui.button(/^Partitions.*has an error/).click();
  await expect(ui.field("Partitions")).toHaveAccessibleDescription(/no partition 9/);
});

test("a mistyped topic is not found, with near names", async ({ ui, page, orders }) => {
  await ui.search(orders.slice(0, -1));
  await expect(page.getByRole("alert")).toContainText(new RegExp(`not found.*${orders}`));
  await ui.expectAccessible();
});

test("a lost broker is said plainly, and Retry finds it again", async ({
  ui,
  page,
  launch,
  kafka,
  orders,
}) => {
  const door = await closedDoor(kafka.bootstrap);
  const ksift = await launch(["ui", "-b", door.address, "-X", "default.api.timeout.ms=1000"]);
  await page.goto(ksift.link({ topics: orders }));
  const failure = page.getByRole("main").getByRole("alert");
  await expect(failure).toContainText(door.address);
  door.isOpen = true;
  await failure.getByRole("button", { name: "Retry" }).click();
  await expect(ui.status).toContainText("60 records");
});

test("a lost server is said plainly, the rows stay, and a new launch's address carries on", async ({
  ui,
  page,
  launch,
  kafka,
  orders,
}) => {
  const command = ["ui", "-b", kafka.bootstrap];
  const first = await launch(command);
  await page.goto(first.link({ topics: orders }));
  await expect(ui.status).toContainText("end of range");
  await first.stop();
  await expect(page.getByRole("alert")).toContainText("The ksift server does not answer");
  await expect(ui.rows.first()).toBeVisible();

  const second = await launch(command, first.address.port);
  await ui.button("Retry").click();
  await expect(page.getByRole("alert")).toContainText("Open the address that ksift printed");
  await page.goto(page.url() + second.address.hash);
  await expect(page.getByRole("alert")).toBeHidden();
  await ui.field("Text to find").fill("CANCELLED");
  await ui.button("Search").click();
  await expect(ui.status).toContainText("6 matches");
});

test("without the printed address the page shows no data", async ({ ui, page, ksift }) => {
  await page.goto(ksift.address.origin);
  await expect(ui.text("This page needs its key")).toBeVisible();
  await ui.expectAccessible();
});

test("the demo shows records within one click", async ({ ui, page, launch }) => {
  await page.goto((await launch(["demo"])).link());
  await page.getByRole("option", { name: /^shipments/ }).click();
  await expect(ui.column("format").first()).toContainText("protobuf");
});
