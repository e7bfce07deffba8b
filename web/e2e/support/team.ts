import { spawn } from "node:child_process";
import { generateKeyPairSync } from "node:crypto";
import { once } from "node:events";
import { mkdirSync, mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { createServer, request, type Server } from "node:http";
import { type AddressInfo, connect } from "node:net";
import { tmpdir } from "node:os";
import { dirname, join } from "node:path";
import { createInterface } from "node:readline";
import { text } from "node:stream/consumers";
import Provider from "oidc-provider";
import { setting } from "./kafka";

const CLIENT = { client_id: "ksift", client_secret: "needs: escaping+%" };

async function listen(server: Server): Promise<string> {
  await once(server.listen(0, "127.0.0.1"), "listening");
  return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
}

function newKeys() {
  const { privateKey, publicKey } = generateKeyPairSync("rsa", { modulusLength: 2048 });
  const [secret, published] = [privateKey, publicKey].map((key) => ({
    ...key.export({ format: "jwk" }),
    kid: "only",
  }));
  return { secret: secret ?? {}, published };
}

/** A real OpenID provider. Its one page lets anybody in, with the role that starts their name. */
async function startProvider(callback: string) {
  const server = createServer();
  const issuer = await listen(server);
  const [own, other] = [newKeys(), newKeys()];
  const faults = { wrongKey: false };
  // More groups than a cookie could hold.
  const groups = Array.from({ length: 300 }, (_, at) => `some-other-group-${at}`);
  const provider = new Provider(issuer, {
    clients: [{ ...CLIENT, redirect_uris: [callback] }],
    jwks: { keys: [own.secret] },
    cookies: { keys: ["for tests"] },
    pkce: { required: () => true },
    features: { devInteractions: { enabled: false } },
    ttl: { AccessToken: 600, Grant: 600, IdToken: 600, Interaction: 600, Session: 600 },
    claims: { email: ["email"], profile: ["realm"] },
    findAccount: (_, sub) => ({
      accountId: sub,
      claims: () => ({
        sub,
        email: `${sub}@example.org`,
        realm: { roles: [...groups, sub.split("-")[0]] },
      }),
    }),
  });
  const answer = provider.callback();
  server.on("request", async (asked, response) => {
    if (faults.wrongKey && asked.url === "/jwks") {
      return response.end(JSON.stringify({ keys: [other.published] }));
    }
    if (!asked.url?.startsWith("/interaction/")) return answer(asked, response);
    if (asked.method === "GET") {
      response.setHeader("content-type", "text/html");
      return response.end('<form method="post"><input name="who" aria-label="Who"></form>');
    }
    const accountId = new URLSearchParams(await text(asked)).get("who") ?? "";
    const grant = new provider.Grant({ accountId, clientId: CLIENT.client_id });
    grant.addOIDCScope("openid profile email");
    const result = { login: { accountId }, consent: { grantId: await grant.save() } };
    return provider.interactionFinished(asked, response, result);
  });
  return { server, issuer, faults };
}

/** A reverse proxy, which passes on paths as they are, and WebSockets. */
function forward(proxy: Server, port: number) {
  proxy.on("request", (asked, response) => {
    const { url: path, method, headers } = asked;
    const upstream = request({ host: "127.0.0.1", port, path, method, headers }, (answer) =>
      answer.pipe(response.writeHead(answer.statusCode ?? 502, answer.headers)),
    );
    asked.pipe(upstream.on("error", () => response.destroy()));
  });
  proxy.on("upgrade", ({ url, headers }, socket) => {
    const lines = Object.entries(headers).map(([name, value]) => `${name}: ${value}\r\n`);
    const upstream = connect(port, "127.0.0.1").on("error", () => socket.destroy());
    upstream.write(`GET ${url} HTTP/1.1\r\n${lines.join("")}\r\n`);
    socket
      .on("error", () => upstream.destroy())
      .pipe(upstream)
      .pipe(socket);
  });
}

/** `ksift serve` under a prefix behind a proxy, in a folder with `files`. */
export async function startTeam(files: Record<string, string>, variables: Record<string, string>) {
  const folder = mkdtempSync(join(tmpdir(), "ksift-team-"));
  for (const [name, content] of Object.entries(files)) {
    mkdirSync(dirname(join(folder, name)), { recursive: true });
    writeFileSync(join(folder, name), content);
  }
  const proxy = createServer();
  const url = `${await listen(proxy)}/tools/ksift/`;
  const provider = await startProvider(`${url}api/login/callback`);
  const env = {
    PORT: "0",
    BOOTSTRAP: setting("KSIFT_TEST_BOOTSTRAP"),
    KSIFT_URL: url,
    KSIFT_OIDC_ISSUER: provider.issuer,
    KSIFT_OIDC_CLIENT_ID: CLIENT.client_id,
    KSIFT_OIDC_CLIENT_SECRET: CLIENT.client_secret,
    KSIFT_OIDC_ROLES_CLAIM: "realm.roles",
    ...variables,
  };
  const child = spawn(setting("KSIFT_BINARY"), ["serve"], { env, cwd: folder });
  const audit: Record<string, unknown>[] = [];
  createInterface(child.stdout).on("line", (line) => audit.push(JSON.parse(line)));
  const stop = async () => {
    if (child.kill()) await once(child, "exit");
    for (const server of [proxy, provider.server]) server.close().closeAllConnections();
    rmSync(folder, { recursive: true });
  };
  let last = "";
  for await (last of createInterface(child.stderr)) {
    const port = /"address":"127.0.0.1:(\d+)"/.exec(last)?.[1];
    if (!port) continue;
    child.stderr.resume();
    forward(proxy, Number(port));
    return { url, audit, stop, faults: provider.faults };
  }
  await stop();
  throw new Error(`ksift serve ended: ${last}`);
}
