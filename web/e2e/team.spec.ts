import { execFileSync } from "node:child_process";
import { readFileSync } from "node:fs";
import { test as base, expect } from "./support/fixtures";
import { setting } from "./support/kafka";
import { startTeam } from "./support/team";
import type { Ui } from "./support/ui";

const PASSWORD = "correct horse battery";
const CARD = "4111111111111234";
const RBAC = `
admin_roles: [platform]
policies:
  - { resource: [cluster, "*"], effect: Allow, actions: [TOPIC_INSPECT, TOPIC_PRODUCE], role: platform }
  - { resource: [cluster, "*", topic, "*-cards"], effect: Allow, actions: [TOPIC_DATA_QUERY], role: support }
`;
const MASKS = `
policies:
  - name: card numbers
    category: PCI
    resources: [[cluster, "*", topic, "*-cards", value]]
    redaction: ShowLast4
    type: non-scalar
    fields: [pan]
`;

type Team = Awaited<ReturnType<typeof startTeam>> & { cards: string };

const test = base.extend<object, { team: Team }>({
  team: [
    async ({ kafka }, use) => {
      const cards = await kafka.topic("cards", [
        { key: "C-1", value: `{"holder":"Maria","pan":"${CARD}"}` },
        { key: "C-2", value: `cut off: "pan":"${CARD}` },
      ]);
      const hash = execFileSync(setting("KSIFT_BINARY"), ["serve", "hash-password"], {
        input: PASSWORD,
      });
      const template = { key: { text: "K" }, value: { text: "from the operator" }, headers: [] };
      const files = {
        "rbac.yaml": RBAC,
        "masks.yaml": MASKS,
        "users.toml": `[users.lena]\n${hash}roles = ["platform"]`,
        "shared/all.json": JSON.stringify({
          searches: [{ name: "All cards", link: `?topics=${cards}` }],
          templates: [{ name: "greeting", template }],
        }),
      };
      const team = await startTeam(files, {
        ENVIRONMENT_NAME: "production",
        RBAC_CONFIGURATION_FILE: "rbac.yaml",
        DATA_POLICY_CONFIGURATION_FILE: "masks.yaml",
        KSIFT_USERS_FILE: "users.toml",
        KSIFT_SHARED_FOLDER: "shared",
        SAMPLER_N_WORKERS: "1",
        SAMPLER_TIMEOUT_MS: "90000",
        KSIFT_MAX_TAILS: "1",
      });
      await use({ ...team, cards });
      await team.stop();
    },
    { scope: "worker" },
  ],
});

async function signOn(ui: Ui, address: string, who: string) {
  await ui.page.goto(address);
  await ui.button("Log in with single sign-on").click();
  await ui.field("Who").fill(who);
  await ui.field("Who").press("Enter");
  await expect(ui.button(/^Logged in as/)).toContainText(`${who}@example.org`);
}

async function typePassword(ui: Ui, password: string) {
  await ui.field("Name").fill("lena");
  await ui.page.getByLabel("Password").fill(password);
  await ui.button("Log in").click();
}

test("single sign-on leads back to the link, with masked fields and what is not allowed", async ({
  ui,
  page,
  team,
  orders,
}) => {
  await signOn(ui, `${team.url}?topics=${team.cards}&order=oldest`, "support-maria");
  await expect(ui.rows.first()).toContainText("************1234");
  await expect(ui.rows.last()).toContainText("withheld");
  await ui.rows.first().click();
  await expect(ui.value.locator(".line", { hasText: "masked" })).toContainText('"pan"');
  expect(await page.content()).not.toContain(CARD);
  await ui.expectAccessible();

  await ui.button("Context").click();
  await expect(page.getByRole("region", { name: "Data policies" })).toContainText("card numbers");
  await ui.button("Close").click();
  await expect(ui.button("Produce")).toBeDisabled();
  await ui.button("Export").click();
  await expect(ui.text("but not download them")).toBeVisible();
  await expect(ui.text(orders)).toHaveCount(0);

  await page.goto(`${team.url}?topics=${orders}`);
  await expect(ui.text("You are not allowed to read this")).toBeVisible();
  const denial = { user: "support-maria@example.org", outcome: "denied", topics: [orders] };
  await expect.poll(() => team.audit).toContainEqual(expect.objectContaining(denial));
});

test("a login fails unless its state, nonce, challenge and signature are right", async ({
  ui,
  page,
  team,
}) => {
  const reasons = {
    state: "not begun in this browser",
    nonce: "of another login",
    code_challenge: "invalid_grant",
    signature: "InvalidSignature",
  };
  for (const [fault, reason] of Object.entries(reasons)) {
    await page.context().clearCookies();
    const departure = await page.request.get(`${team.url}api/login/oidc`, { maxRedirects: 0 });
    const address = new URL(departure.headers().location ?? "");
    team.faults.wrongKey = fault === "signature";
    address.searchParams.set(fault, "x".repeat(43));
    await page.goto(address.href);
    await ui.field("Who").fill("platform-aiko");
    await ui.field("Who").press("Enter");
    await expect(page.locator("body")).toContainText(reason);
    expect((await page.request.get(`${team.url}api/clusters`)).status()).toBe(401);
  }
  team.faults.wrongKey = false;
});

test("a user with no role is told so", async ({ ui, team }) => {
  await signOn(ui, team.url, "visitor-omar");
  await expect(ui.text("You may not use this server")).toBeVisible();
});

test("a second stream is rejected, and logging out elsewhere ends the first", async ({
  ui,
  page,
  team,
}) => {
  const live = `${team.url}?topics=${team.cards}&live=true`;
  await page.goto(live);
  await typePassword(ui, "a wrong guess");
  await expect(page.getByRole("alert")).toHaveText("The name or the password is wrong");
  await ui.expectAccessible();
  await typePassword(ui, PASSWORD);
  await ui.awaitLive();

  const other = await page.context().newPage();
  await other.goto(live);
  await expect(other.getByRole("heading", { name: "Rejected" })).toBeVisible();
  await other.getByRole("button", { name: /^Logged in as/ }).click();
  await other.getByRole("menuitem", { name: "Log out" }).click();
  await expect(ui.text("Your login has ended")).toBeVisible();
});

test("a search waits in the queue, and starts when a worker is free", async ({
  ui,
  page,
  team,
  kafka,
}) => {
  const many = Array.from({ length: 200 }, () => ({ value: "x".repeat(50_000) }));
  const request = { query: { topics: [await kafka.topic("large", many)] }, limit: 200 };
  await signOn(ui, team.url, "platform-aiko");
  // A client that acknowledges nothing keeps the only worker.
  const hog = await page.evaluateHandle(async (request) => {
    const socket = new WebSocket(new URL("api/streams", location.href.replace("http", "ws")));
    await new Promise((opened) => socket.addEventListener("open", opened));
    socket.send(JSON.stringify({ type: "search", id: 1, cluster: "production", request }));
    await new Promise((started) => socket.addEventListener("message", started));
    return socket;
  }, request);
  await ui.button(/^All cards/).click();
  await expect(page.getByRole("heading", { name: "Queued" })).toBeVisible();
  await hog.evaluate((socket) => socket.close());
  await expect(ui.rows).toHaveCount(2);
});

test("an admin tries a policy, downloads, and carries templates to another browser", async ({
  ui,
  page,
  team,
}) => {
  await signOn(ui, `${team.url}?topics=${team.cards}&order=oldest&limit=1`, "platform-aiko");
  await ui.pick(/^Logged in as/, "Try the data policies…");
  await ui.field("Sample").fill('{"PAN":"5500005555555559"}');
  await ui.button("Mask it").click();
  await expect(page.getByRole("region", { name: "As users see it" })).toContainText("**5559");
  await ui.expectAccessible();
  await ui.button("Close").click();
  const download = await ui.exported(/^Loaded/, "JSON Lines");
  expect(readFileSync(await download.path(), "utf8")).toContain("************1234");

  await ui.button("Produce").click();
  await ui.button("Templates").click();
  await ui.button("greeting").click();
  await ui.button("Templates").click();
  await ui.field("Save this record as").fill("mine");
  await ui.button("Save").click();
  const exported = page.waitForEvent("download");
  await ui.pick(/^Logged in as/, "Export searches and templates");
  const file = await (await exported).path();
  expect(readFileSync(file, "utf8")).toContain("from the operator");

  await page.evaluate(() => localStorage.clear());
  await page.reload();
  const chooser = page.waitForEvent("filechooser");
  await ui.pick(/^Logged in as/, "Import searches and templates…");
  await (await chooser).setFiles(file);
  await ui.button("Produce").click();
  await ui.button("Templates").click();
  await expect(ui.button("mine")).toBeVisible();
});
