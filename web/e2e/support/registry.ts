import { once } from "node:events";
import { createServer } from "node:http";
import type { AddressInfo } from "node:net";

export const MARKUP = "<img src=x onerror=alert(1)><b>bold</b>";

const SCHEMA = {
  type: "record",
  name: "Invoice",
  doc: MARKUP,
  fields: [
    { name: "id", type: "string" },
    { name: "total", type: { type: "bytes", logicalType: "decimal", precision: 6, scale: 2 } },
  ],
};

/** A Schema Registry that holds one Avro schema, with the id 7. */
export async function startRegistry() {
  const subjects: string[] = [];
  const server = createServer(({ url = "" }, response) => {
    const path = url.split("?")[0] ?? "";
    const found = { "/subjects": subjects, "/schemas/ids/7": { schema: JSON.stringify(SCHEMA) } }[
      path
    ];
    response.writeHead(found ? 200 : 404, { "Content-Type": "application/json" });
    response.end(JSON.stringify(found ?? { error_code: 40403, message: "Schema not found" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, subjects, close: () => server.close() };
}
