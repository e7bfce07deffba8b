import { readFileSync } from "node:fs";
import { expect, test } from "./support/fixtures";
import { setting } from "./support/kafka";

test("the form logs in with SASL over TLS, and a topic that may not be read is never empty", async ({
  ui,
  page,
  launch,
  kafka,
}) => {
  const open = await kafka.topic("open", [{ value: "for all" }]);
  const closed = await kafka.topic("closed", [{ value: "for none" }]);
  await kafka.allow("reader", "DESCRIBE", closed);
  await kafka.allow("reader", "READ", open);

  await page.goto((await launch(["ui"])).link());
  await ui.field("Name").fill("secure");
  await ui.field("Bootstrap servers").fill(setting("KSIFT_TEST_SECURE"));
  await ui.field("Security").selectOption("SASL over TLS");
  await ui.field("User").fill("reader");
  await page.getByLabel("Password").fill("mistyped");
  const failed = page.getByRole("listitem").filter({ has: page.getByLabel("failed") });
  await ui.button("Test").click();
  await expect(failed).toContainText(/^TLS/);
  await ui
    .field("Certificate authority (optional)")
    .fill(readFileSync(setting("KSIFT_TEST_CA"), "utf8"));
  await ui.button("Test").click();
  await expect(failed).toContainText(/^login/);
  await ui.expectAccessible();
  await page.getByLabel("Password").fill("pass-s3cret");
  await ui.button("Save and open").click();

  await page.getByRole("option", { name: open }).click();
  await expect(ui.column("value")).toHaveText(["for all"]);
  const refusal = page.getByRole("alert").filter({ hasText: "not authorised" });
  await page.getByRole("option", { name: closed }).click();
  await expect(refusal).toContainText(closed);
  await expect(ui.text("Nothing could be read")).toBeVisible();
  await ui.expectAccessible();
  await ui.button("Live").click();
  await expect(ui.status).toContainText(/Showing 0.*failed/);
  await expect(refusal).toContainText(closed);

  await ui.button("Produce").click();
  await ui.button(/^Send 1 record/).click();
  await expect(ui.outcome).toContainText("not authorised");
});
