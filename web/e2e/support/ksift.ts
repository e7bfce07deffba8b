import { type ChildProcess, spawn } from "node:child_process";
import { once } from "node:events";
import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { createInterface } from "node:readline";
import { setting } from "./kafka";

/** The built binary, serving its UI, with saved clusters of its own. */
export class Ksift {
  private constructor(
    readonly process: ChildProcess,
    private readonly folder: string,
    /** As printed, with the token. */
    readonly address: URL,
  ) {}

  static async start(command: string[], port = "0"): Promise<Ksift> {
    const folder = mkdtempSync(join(tmpdir(), "ksift-ui-"));
    const env = {
      ...process.env,
      KSIFT_CONFIG_DIR: folder,
      KSIFT_BOOTSTRAP: undefined,
      KSIFT_REGISTRY: undefined,
    };
    const child = spawn(setting("KSIFT_BINARY"), [...command, "--no-open", "--port", port], {
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    for await (const line of createInterface(child.stdout)) {
      const address = /http:\S+#token=\w+/.exec(line)?.[0];
      if (!address) continue;
      child.stdout.resume();
      return new Ksift(child, folder, new URL(address));
    }
    throw new Error("ksift ended without printing its address");
  }

  /** The printed address with a query. */
  link(query: Record<string, string | number | boolean> = {}): string {
    const link = new URL(this.address);
    for (const [name, value] of Object.entries(query)) link.searchParams.set(name, String(value));
    return link.href;
  }

  async stop() {
    if (this.process.kill()) await once(this.process, "exit");
    rmSync(this.folder, { recursive: true, force: true });
  }
}
