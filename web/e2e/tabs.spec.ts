import { execFileSync } from "node:child_process";
import { expect, keys, test } from "./support/fixtures";
import { setting } from "./support/kafka";

const CANCELLED = keys(0, 10, 20, 30, 40, 50);

test("reload, Back and a copied link reproduce a search", async ({ ui, page, context, orders }) => {
  await ui.search(orders, { text: "ORD-59" });
  await ui.field("Text to find").fill("CANCELLED");
  await ui.button("Search").click();
  await expect(ui.column("key")).toHaveText(CANCELLED);
  await page.reload();
  await expect(ui.column("key")).toHaveText(CANCELLED);

  await ui.button("Copy link").click();
  const link = await ui.clipboard();
  expect(link).not.toContain("token");
  await page.goBack();
  await expect(ui.column("key")).toHaveText(keys(59));
  await expect(ui.field("Text to find")).toHaveValue("ORD-59");

  const other = await context.newPage();
  await other.goto(link);
  await expect(other.locator('[data-column="key"]')).toHaveText(CANCELLED);
});

test("the copied command finds the same records", async ({ ui, orders }) => {
  await ui.search(orders, { filter: '.value.status == "CANCELLED" and .key != "it\'s"' });
  await ui.button("Copy as command").click();
  await expect(ui.text("Copied the command")).toBeVisible();
  const script = `ksift() { "$0" "$@"; }; ${await ui.clipboard()}`;
  const output = execFileSync("sh", ["-c", script, setting("KSIFT_BINARY")], { stdio: "pipe" });
  const lines = output.toString().trim().split("\n");
  expect(lines.map((line) => JSON.parse(line).key)).toEqual(CANCELLED);
});

test("a duplicated tab runs the same search, and leaves the first as it is", async ({
  ui,
  page,
  orders,
}) => {
  await ui.search(orders, { text: "CANCELLED" });
  await ui.button("Duplicate").click();
  await expect(ui.column("key")).toHaveText(CANCELLED);
  await ui.field("Text to find").fill("ORD-59");
  await ui.button("Search").click();
  await expect(ui.column("key")).toHaveText(keys(59));
  await page.keyboard.press("[");
  await expect(ui.column("key")).toHaveText(CANCELLED);
});

test("each tab keeps its own search and selection, and a reload keeps the tabs", async ({
  ui,
  page,
  orders,
}) => {
  const tabs = page
    .getByRole("navigation", { name: "Open searches" })
    .getByRole("button", { name: orders, exact: true });
  await ui.search(orders, { text: "CANCELLED" });
  await ui.rows.nth(1).click();
  await ui.button("New search tab").click();
  await ui.field("Find a topic").fill(orders);
  await page.getByRole("option", { name: orders }).click();
  await expect(ui.status).toContainText("60 records");

  await tabs.first().click();
  await expect(ui.selected).toContainText("ORD-10");
  await page.reload();
  await expect(ui.column("key")).toHaveText(CANCELLED);
  await expect(tabs).toHaveCount(2);
  await ui.button(`Close ${orders}`).first().click();
  await expect(ui.text("This search has not run yet")).toBeVisible();
});

test("a search is saved, opened later and deleted", async ({ ui, page, orders }) => {
  await ui.search(orders, { text: "CANCELLED" });
  await ui.button("Save search").click();
  await ui.field("Name").fill("Cancellations");
  await ui.button("Save").click();
  await ui.open();
  await expect(ui.text("Choose a topic")).toBeVisible();
  await ui.button("Cancellations").click();
  await expect(ui.column("key")).toHaveText(CANCELLED);
  await ui.button("Delete Cancellations").click();
  await page.reload();
  await expect(ui.column("key")).toHaveText(CANCELLED);
  await expect(ui.text("Saved searches")).toBeHidden();
});
