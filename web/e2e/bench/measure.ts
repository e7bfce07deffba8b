import { readFileSync } from "node:fs";
import { type Browser, type Page, test } from "@playwright/test";

/** Notes a figure beside the most that it may be. Only `longestTask` gives 0. */
export function report(work: string, figure: number, most: number, unit: string) {
  const amount = (value: number) => `${Number(value.toFixed(value < 10 ? 2 : 0))}${unit}`;
  const verdict = figure <= most ? "met" : "**missed**";
  const description = `| ${work} | ${figure === 0 ? "under 50 ms" : amount(figure)} | at most ${amount(most)} | ${verdict} |`;
  test.info().annotations.push({ type: "row", description });
}

export function median(values: number[]): number {
  return values.toSorted((a, b) => a - b)[values.length >> 1] ?? Number.NaN;
}

export async function millisOf(work: () => unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

/** A process's resident memory, now or at its peak. */
export function megabytesOf(pid: number | undefined, field: "VmRSS" | "VmHWM" = "VmRSS"): number {
  const status = readFileSync(`/proc/${pid}/status`, "utf8");
  return (Number(new RegExp(`${field}:\\s+(\\d+)`).exec(status)?.[1]) * 1024) / 1e6;
}

/** The process of the one open tab, which is the renderer that has worked the most. */
export async function tabProcess(browser: Browser): Promise<number | undefined> {
  const session = await browser.newBrowserCDPSession();
  const { processInfo } = await session.send("SystemInfo.getProcessInfo");
  return processInfo
    .filter(({ type }) => type === "renderer")
    .sort((a, b) => b.cpuTime - a.cpuTime)[0]?.id;
}

/** The longest main-thread task during `work`. Browsers report none under 50 ms, which gives 0. */
export async function longestTask(page: Page, work: () => Promise<unknown>): Promise<number> {
  const tasks = await page.evaluateHandle(() => {
    const durations = [0];
    new PerformanceObserver((list) => {
      durations.push(...list.getEntries().map(({ duration }) => duration));
    }).observe({ type: "longtask" });
    return durations;
  });
  await work();
  await page.waitForTimeout(300);
  return Math.max(...(await tasks.jsonValue()));
}
