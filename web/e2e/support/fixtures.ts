import { test as base, expect } from "@playwright/test";
import { Kafka, type KafkaRecord } from "./kafka";
import { Ksift } from "./ksift";
import { startRegistry } from "./registry";
import { Ui } from "./ui";

export { expect };

/** 2026-03-01 10:00 UTC */
export const START = Date.UTC(2026, 2, 1, 10);

/** The keys of the orders with these numbers. */
export const keys = (...numbers: number[]) => numbers.map((number) => `ORD-${number}`);

export const range = (first: number, end: number) =>
  Array.from({ length: end - first }, (_, at) => first + at);

/** Order n is in partition n % 3, n minutes after the start. Every tenth is cancelled. */
function order(n: number): KafkaRecord {
  const status = n % 10 === 0 ? "CANCELLED" : "PAID";
  return {
    key: `ORD-${n}`,
    value: `{"status":"${status}","amount":${n}.50,"customer":{"name":"Customer ${n % 7}"}}`,
    partition: n % 3,
    timestamp: START + n * 60_000,
    headers: [["source", n % 30 === 5 ? "cancelled-by-app" : "web"]],
  };
}

interface Shared {
  kafka: Kafka;
  registry: Awaited<ReturnType<typeof startRegistry>>;
  ksift: Ksift;
  /** A topic of sixty orders, which no test changes. */
  orders: string;
}

interface Own {
  ui: Ui;
  /** Starts another ksift, which ends with the test. */
  launch: (command: string[], port?: string) => Promise<Ksift>;
}

export const test = base.extend<Own, Shared>({
  kafka: [
    async ({ browserName: _ }, use) => {
      const kafka = new Kafka();
      await use(kafka);
      await kafka.close();
    },
    { scope: "worker" },
  ],
  registry: [
    async ({ browserName: _ }, use) => {
      const registry = await startRegistry();
      await use(registry);
      registry.close();
    },
    { scope: "worker" },
  ],
  ksift: [
    async ({ kafka, registry }, use) => {
      const ksift = await Ksift.start(["ui", "-b", kafka.bootstrap, "-r", registry.url]);
      await use(ksift);
      await ksift.stop();
    },
    { scope: "worker" },
  ],
  orders: [
    async ({ kafka }, use) => use(await kafka.topic("orders", range(0, 60).map(order), 3)),
    { scope: "worker" },
  ],

  // Every test also proves that nothing threw, broke the content security policy or ran as script.
  page: async ({ page }, use) => {
    const faults: string[] = [];
    page.on("pageerror", (error) => faults.push(error.stack ?? error.message));
    page.on("dialog", (dialog) => faults.push(`a script opened a dialog: ${dialog.message()}`));
    page.on(
      "console",
      (message) => /Content Security Policy/.test(message.text()) && faults.push(message.text()),
    );
    await use(page);
    expect(faults).toEqual([]);
  },
  ui: async ({ page, ksift }, use) => use(new Ui(page, ksift)),
  launch: async ({ browserName: _ }, use) => {
    const started: Ksift[] = [];
    await use(async (command, port) => {
      const ksift = await Ksift.start(command, port);
      started.push(ksift);
      return ksift;
    });
    for (const ksift of started) await ksift.stop();
  },
});
