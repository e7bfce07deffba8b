import AxeBuilder from "@axe-core/playwright";
import { type Download, expect, type Locator, type Page } from "@playwright/test";
import type { Ksift } from "./ksift";

/** The page, by the names that a user or a screen reader knows its parts by. */
export class Ui {
  readonly status: Locator;
  readonly list: Locator;
  readonly rows: Locator;
  readonly selected: Locator;
  readonly detail: Locator;
  readonly value: Locator;
  /** Of the panel in view. */
  readonly outcome: Locator;

  constructor(
    readonly page: Page,
    private readonly ksift: Ksift,
  ) {
    this.status = page.getByRole("status", { name: "Progress" });
    this.list = page.getByRole("listbox", { name: "Records" });
    this.rows = this.list.getByRole("option");
    this.selected = this.list.getByRole("option", { selected: true });
    this.detail = page.getByRole("region", { name: "Record", exact: true });
    this.value = page.getByRole("region", { name: "Text of the value" });
    this.outcome = page.getByRole("status", { name: "Outcome" });
  }

  async open(query: Parameters<Ksift["link"]>[0] = {}) {
    await this.page.goto(this.ksift.link(query));
  }

  /** Opens a search, oldest first, and waits for its end. */
  async search(topics: string, query: Parameters<Ksift["link"]>[0] = {}) {
    await this.open({ topics, order: "oldest", ...query });
    const ended = this.status.and(this.page.locator('[aria-busy="false"]'));
    await expect(ended.or(this.page.getByRole("alert")).first()).toBeVisible();
  }

  async tail(topics: string, query: Parameters<Ksift["link"]>[0] = {}) {
    await this.open({ topics, live: true, ...query });
    await this.awaitLive();
  }

  async awaitLive() {
    await expect(this.page.getByRole("heading", { name: /^Waiting for/ })).toBeVisible();
  }

  button(name: string | RegExp): Locator {
    return this.page.getByRole("button", { name, exact: true });
  }

  field(name: string): Locator {
    const role = (role: "textbox" | "combobox") => this.page.getByRole(role, { name, exact: true });
    return role("textbox").or(role("combobox"));
  }

  text(text: string | RegExp): Locator {
    return this.page.getByText(text);
  }

  /** The cells of one column, in the rows that are in view. */
  column(id: string): Locator {
    return this.list.locator(`[data-column="${id}"]`);
  }

  async choose(group: string, name: string) {
    await this.page
      .getByRole("radiogroup", { name: group })
      .getByRole("radio", { name, exact: true })
      .click();
  }

  async pick(menu: string | RegExp, name: string | RegExp) {
    await this.button(menu).click();
    await this.page.getByRole("menuitem", { name }).click();
  }

  /** Opens a chip, fills in or selects its fields, and applies them. */
  async apply(chip: string, fields: Record<string, string>) {
    await this.button(new RegExp(`^${chip}`)).click();
    for (const [name, value] of Object.entries(fields)) {
      const field = this.field(name);
      if (await field.evaluate(({ tagName }) => tagName === "SELECT"))
        await field.selectOption({ label: value });
      else await field.fill(value);
    }
    await this.button("Apply").click();
  }

  check(name: string | RegExp): Locator {
    return this.page.getByRole("checkbox", { name });
  }

  /** Types a name into a box with suggestions, and picks it. */
  async suggest(field: string, name: string) {
    await this.field(field).fill(name);
    await this.page.locator(".combo-list").getByRole("option", { name }).first().click();
  }

  /** Presses the panel's send button, and waits until `count` records have been sent. */
  async send(count: string) {
    await this.button(new RegExp(`^Send ${count} records? to`)).click();
    await expect(this.outcome).toContainText(`Sent ${count} record`);
  }

  /** Starts an export of the results. */
  async export(records: string | RegExp, format: string) {
    await this.button("Export").click();
    await this.page.getByRole("radio", { name: records }).click();
    await this.field("Format").selectOption({ label: format });
    await this.button("Start download").click();
  }

  async exported(records: string | RegExp, format: string): Promise<Download> {
    const started = this.page.waitForEvent("download");
    await this.export(records, format);
    return started;
  }

  clipboard(): Promise<string> {
    return this.page.evaluate(() => navigator.clipboard.readText());
  }

  async expectAccessible() {
    const { violations } = await new AxeBuilder({ page: this.page }).setLegacyMode().analyze();
    const found = violations.flatMap(({ id, nodes }) =>
      nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`),
    );
    expect(found).toEqual([]);
  }
}
