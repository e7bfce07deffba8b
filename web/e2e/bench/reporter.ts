import type { Reporter, TestCase, TestResult } from "@playwright/test/reporter";

/** Prints the table rows that the benchmarks have noted, as one Markdown table. */
export default class Table implements Reporter {
  private readonly lines = ["| Work | Figure | Target | |", "|---|--:|---|---|"];

  onTestEnd(test: TestCase, { annotations, errors }: TestResult) {
    this.lines.push(...annotations.map(({ description = "" }) => description));
    console.error(`measured ${test.title}`, ...errors.map(({ stack }) => `\n${stack}`));
  }

  onError({ message }: { message?: string }) {
    console.error(message);
  }

  onEnd() {
    console.log(`\n${this.lines.join("\n")}`);
  }
}
