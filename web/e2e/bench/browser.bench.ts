import { spawn } from "node:child_process";
import { expect, range, test } from "../support/fixtures";
import type { KafkaRecord } from "../support/kafka";
import type { Ksift } from "../support/ksift";
import type { Ui } from "../support/ui";
import { longestTask, median, megabytesOf, millisOf, report, tabProcess } from "./measure";

const RUNS = 5;
const TASK_MS = 100;

/** How long the HTTP API takes to the first rows of a search. */
async function askApi({ address }: Ksift, request: object) {
  const headers = {
    Authorization: `Bearer ${address.hash.split("=")[1]}`,
    "Content-Type": "application/json",
  };
  const { clusters } = await (await fetch(new URL("api/clusters", address), { headers })).json();
  const url = new URL(`api/clusters/${encodeURIComponent(clusters[0].name)}/search`, address);
  return millisOf(async () => {
    const { body } = await fetch(url, { method: "POST", headers, body: JSON.stringify(request) });
    const reader = body?.pipeThrough(new TextDecoderStream()).getReader();
    for (let text = ""; !text.includes('"type":"rows"'); ) {
      const { value } = (await reader?.read()) ?? {};
      if (value === undefined) throw new Error(`the search ended with ${text}`);
      text = text.slice(-200) + value;
    }
    void reader?.cancel();
  });
}

/** A JSON order of about 350 bytes. Keys and amounts are in no order, so that sorting has work. */
function order(n: number): KafkaRecord {
  const id = (n * 7919) % 1_000_003;
  const items = range(0, 4).map((line) => ({
    sku: `SKU-${(id * (line + 3)) % 99_991}`,
    quantity: line + 1,
    gift: false,
  }));
  const customer = { id: `CUST-${id % 50_021}`, email: `customer${id}@example.com` };
  const value = { orderId: `ORD-${id}`, status: "PAID", amount: id / 100, customer, items };
  return {
    key: `ORD-${id}`,
    value: JSON.stringify(value),
    partition: n % 6,
    headers: [["source", "web"]],
  };
}

let topic: string;

test.beforeAll(async ({ kafka }) => {
  test.setTimeout(300_000);
  topic = await kafka.topic("bench", range(0, 210_000).map(order), 6);
});

test("first load", async ({ ui, page }) => {
  const sizes: Promise<{ responseBodySize: number }>[] = [];
  page.on(
    "requestfinished",
    (request) => request.url().includes("/api/") || sizes.push(request.sizes()),
  );
  await ui.search(topic, { filter: ".value", limit: 20 });
  await page.waitForLoadState("networkidle");
  const bytes = (await Promise.all(sizes)).reduce((sum, size) => sum + size.responseBodySize, 0);
  report("First load, with the editor and fonts", bytes / 1000, 400, " KB");
});

/** From a click on the topic to the frame after the one that paints its first rows. */
function clickToRows(option: HTMLElement): Promise<number> {
  return new Promise((resolve) => {
    const start = performance.now();
    const look = () => {
      if (document.querySelector(".record")) setTimeout(() => resolve(performance.now() - start));
      else requestAnimationFrame(look);
    };
    option.click();
    requestAnimationFrame(look);
  });
}

test("click to first rows", async ({ ui, page, ksift }) => {
  const [clicks, api]: [number[], number[]] = [[], []];
  for (const _ of range(0, RUNS)) {
    await ui.open();
    await ui.field("Find a topic").fill(topic);
    await page.waitForTimeout(500);
    api.push(await askApi(ksift, { query: { topics: [topic], order: "newest" }, limit: 1000 }));
    await page.waitForTimeout(300);
    clicks.push(await page.getByRole("option").first().evaluate(clickToRows));
  }
  const work = `Click on a topic to first rows, above the API's ${median(api).toFixed(0)} ms`;
  report(work, median(clicks) - median(api), 100, " ms");
});

async function sortBy(ui: Ui, name: string) {
  await ui.button(new RegExp(`^Sort by ${name}`)).click();
  await expect(ui.list).toHaveAttribute("aria-busy", "false");
}

test("200,000 rows", async ({ ui, page, browser }) => {
  await ui.search(topic, { select: ".value.amount", limit: 20 });
  const works = {
    load: async () => {
      await ui.apply("Options", { "Page size": "200,000" });
      await expect(ui.status).toContainText(/^200,000 records.*page full/, { timeout: 120_000 });
    },
    scroll: async () => {
      await ui.list.hover();
      for (const step of range(0, 100)) await page.mouse.wheel(0, step % 2 ? 300 : 100_000);
    },
    select: async () => {
      for (const key of [
        "End",
        ...range(0, 40).map((n) => (n % 2 ? "PageUp" : "ArrowUp")),
        "Home",
      ]) {
        await ui.list.press(key);
      }
    },
    sort: async () => {
      for (const name of ["Key", "value.amount", "Value", "Offset", "Time"]) await sortBy(ui, name);
    },
  };
  for (const [name, work] of Object.entries(works)) {
    report(`200,000 rows, ${name}: longest task`, await longestTask(page, work), TASK_MS, " ms");
  }
  report(
    "200,000 rows: the tab's peak memory",
    megabytesOf(await tabProcess(browser), "VmHWM"),
    1000,
    " MB",
  );
});

test("20 MB value", async ({ ui, page, kafka }) => {
  const shapes = {
    JSON: `[${range(0, 400_000).map((n) => `{"sku":"SKU-${n}","text":"${"x".repeat(21)}"}`)}]`,
    "one line of text": "twenty bytes of text".repeat(1_000_000),
  };
  for (const [shape, value] of Object.entries(shapes)) {
    await ui.search(await kafka.topic(`large-${value.length}`, [{ value }]));
    const longest = await longestTask(page, async () => {
      await ui.rows.click();
      await ui.button("Load all").click();
      await expect(ui.button("Copy as shown")).toBeVisible();
      await ui.value.press("End");
    });
    report(`A 20 MB value, ${shape}, opened whole: longest task`, longest, TASK_MS, " ms");
  }
});

test("tail", async ({ ui, page, browser, kafka, ksift }) => {
  const [perSecond, seconds] = [50_000, 60];
  const live = await kafka.topic("tail", [], 6);
  await ui.tail(live);
  await ui.pick(/^Times in/, "UNIX");
  const tab = await tabProcess(browser);

  const producer = spawn("kcat", ["-P", "-b", kafka.bootstrap, "-t", live, "-z", "lz4"], {
    stdio: ["pipe", "ignore", "inherit"],
  });
  const chunk = range(0, 500)
    .map((n) => `{"id":${n},"status":"PAID","note":"${"order text ".repeat(28)}"}\n`)
    .join("");
  const start = Date.now();
  let sent = 0;
  const feed = () => {
    const due = Math.min(seconds, (Date.now() - start) / 1000) * perSecond;
    for (; sent < due; sent += 500) producer.stdin.write(chunk);
  };
  const feeding = setInterval(feed, 10);

  const samples: { behind: number; server: number; tab: number }[] = [];
  while (Date.now() - start < seconds * 1000) {
    const newest = await ui.column("timestamp").first().textContent();
    samples.push({
      behind: Date.now() - Number(newest),
      server: megabytesOf(ksift.process.pid),
      tab: megabytesOf(tab),
    });
    await page.waitForTimeout(250);
  }
  clearInterval(feeding);
  feed();
  producer.stdin.end();
  // Timestamps alone would not show a producer that had fallen behind its schedule.
  await expect(ui.status).toContainText("3,000,000 received");
  const overrun = Date.now() - start - seconds * 1000;

  const work = "Tail of 50,000 records a second for a minute";
  report(
    `${work}: most behind`,
    Math.max(overrun, ...samples.map(({ behind }) => behind)),
    1000,
    " ms",
  );
  const third = Math.floor(samples.length / 3);
  for (const name of ["server", "tab"] as const) {
    const peak = (from: number) =>
      Math.max(...samples.slice(from * third, (from + 1) * third).map((sample) => sample[name]));
    const sizes = `${peak(2).toFixed(0)} MB in the last third to ${peak(1).toFixed(0)} MB in the second`;
    report(`${work}: memory of the ${name}, ${sizes}`, peak(2) / peak(1), 1.25, "x");
  }
});
