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

const PROTO = `syntax = "proto3";
message Money { int32 cents = 1; }
message Bill { string id = 1; Money total = 2; }`;

export const [AVRO, PROTOBUF] = [7, 9];

const SCHEMAS = new Map([
  [AVRO, { schema: JSON.stringify(SCHEMA) }],
  [PROTOBUF, { schema: PROTO, schemaType: "PROTOBUF" }],
]);

/** A Schema Registry with two schemas. Each subject that a test adds has one of them. */
export async function startRegistry() {
  const subjects = new Map<string, number>();
  const answer = ([kind, first = "", second, third]: string[]) => {
    const id = kind === "subjects" ? subjects.get(first) : Number(second);
    const schema = SCHEMAS.get(id ?? 0);
    if (kind === "subjects") {
      return first ? schema && { ...schema, id, subject: first, version: 1 } : [...subjects.keys()];
    }
    const uses = [...subjects].filter(([, used]) => used === id);
    return third ? uses.map(([subject]) => ({ subject, version: 1 })) : schema;
  };
  const server = createServer(({ url = "" }, response) => {
    const found = answer(new URL(url, "http://registry").pathname.split("/").slice(1));
    response.writeHead(found ? 200 : 404, { "Content-Type": "application/json" });
    response.end(JSON.stringify(found ?? { error_code: 40403, message: "Schema not found" }));
  });
  await once(server.listen(0, "127.0.0.1"), "listening");
  const url = `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  return { url, subjects, close: () => server.close() };
}
