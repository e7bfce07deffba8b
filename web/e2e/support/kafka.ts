import { spawn } from "node:child_process";
import { randomUUID } from "node:crypto";
import { createInterface } from "node:readline";
import { fileURLToPath } from "node:url";

type Data = string | { base64: string } | null;

export interface KafkaRecord {
  key?: Data;
  value: Data;
  partition?: number;
  timestamp?: number;
  headers?: [string, Data][];
}

export function setting(name: string): string {
  const value = process.env[name];
  if (!value) throw new Error(`${name} is not set: see "Development" in docs/ui.md`);
  return value;
}

export function binary(...parts: (number[] | string)[]): { base64: string } {
  return {
    base64: Buffer.concat(parts.map((part) => Buffer.from(part as string))).toString("base64"),
  };
}

/** Real Kafka, written and read by Confluent's Python client: ksift never makes its own test data. */
export class Kafka {
  readonly bootstrap = setting("KSIFT_TEST_BOOTSTRAP");
  readonly prefix = `ui${randomUUID().slice(0, 4)}`;
  private readonly topics = new Set<string>();
  private readonly writer = spawn(
    setting("KSIFT_TEST_PYTHON"),
    [fileURLToPath(new URL("writer.py", import.meta.url)), this.bootstrap],
    { stdio: ["pipe", "pipe", "inherit"] },
  );
  private readonly answers = createInterface(this.writer.stdout)[Symbol.asyncIterator]();

  /** Creates and fills a topic, and gives its unique name. */
  async topic(name: string, records: KafkaRecord[] = [], partitions = 1): Promise<string> {
    const topic = `${this.prefix}-${name}`;
    await this.ask("create", topic, partitions);
    this.topics.add(topic);
    await this.produce(topic, records);
    return topic;
  }

  produce(topic: string, records: KafkaRecord[]) {
    return this.ask("produce", topic, records);
  }

  /** Every record, by partition and offset. With a `registry`, values are decoded as Avro. */
  read(topic: string, registry?: string): Promise<Required<KafkaRecord>[]> {
    return this.ask("read", topic, registry);
  }

  /** Removes the records of partition 0 that come before an offset. */
  truncate(topic: string, offset: number) {
    return this.ask("truncate", topic, offset);
  }

  transact(topic: string, records: KafkaRecord[], outcome: "commit" | "abort" | "leave open") {
    return this.ask("transact", topic, records, outcome);
  }

  /** Commits an offset of partition 0. */
  commit(group: string, topic: string, offset: number) {
    return this.ask("commit", group, topic, offset);
  }

  allow(user: string, operation: "READ" | "DESCRIBE", topic: string) {
    return this.ask("allow", user, operation, topic);
  }

  grow(topic: string, partitions: number) {
    return this.ask("grow", topic, partitions);
  }

  delete(topic: string) {
    this.topics.delete(topic);
    return this.ask("delete", [topic]);
  }

  async close() {
    if (this.topics.size > 0) await this.ask("delete", [...this.topics]);
    this.writer.kill();
  }

  private async ask(...call: unknown[]) {
    this.writer.stdin.write(`${JSON.stringify(call)}\n`);
    const { value = '{"error":"the writer has ended"}' } = await this.answers.next();
    const { result, error } = JSON.parse(value);
    if (error) throw new Error(`${call[0]}: ${error}`);
    return result;
  }
}
