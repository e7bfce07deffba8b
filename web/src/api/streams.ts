// All searches, exports and sends share one WebSocket, since a browser allows only six HTTP connections to a server.
import { token } from "./access";
import { request, SERVER_LOST } from "./http";
import type { ApiError, ClientMessage, Schemas, ServerMessage } from "./types";

/** The server closes the socket, and so ends every stream, on a larger message. */
const MAX_MESSAGE_BYTES = 8 << 20;
const TOO_LARGE: ApiError = {
  code: "too_large",
  message: "The request is over the limit of 8 MiB. Import takes larger records.",
};

type Start = Extract<ClientMessage, { request: unknown }>;
type Kind = Start["type"];
type Listener = (event: ServerMessage["event"]) => void;

export type RequestOf<K extends Kind> = Extract<Start, { type: K }>["request"];
type EventOf<K extends Kind> =
  | Extract<Schemas["SearchEvent"], { type: "queued" }>
  | Schemas[K extends "search" ? "SearchEvent" : K extends "export" ? "ExportEvent" : "SendEvent"];

export interface Stream {
  /** Ends the work; its last event still arrives. */
  stop: () => void;
  /** Ends the work; nothing more arrives. */
  drop: () => void;
}

const listeners = new Map<number, Listener>();
let connection: Promise<WebSocket> | undefined;
let lastId = 0;

/** Opens the socket ahead of the first search. */
export function connect(): Promise<WebSocket> {
  connection ??= new Promise((resolve) => {
    const url = new URL("api/streams", location.href);
    url.protocol = url.protocol.replace("http", "ws");
    const socket = new WebSocket(url, ["ksift", `token.${token()}`]);
    socket.onopen = () => resolve(socket);
    socket.onmessage = ({ data }) => receive(JSON.parse(data));
    socket.onclose = lose;
  });
  return connection;
}

function send(message: ClientMessage) {
  const text = JSON.stringify(message);
  if (text.length * 3 > MAX_MESSAGE_BYTES && new Blob([text]).size > MAX_MESSAGE_BYTES) {
    queueMicrotask(() => receive({ id: message.id, event: { type: "error", error: TOO_LARGE } }));
  } else void connect().then((socket) => socket.send(text));
}

function receive({ id, event }: ServerMessage) {
  const listener = listeners.get(id);
  if (event.type === "done" || event.type === "error") listeners.delete(id);
  else send({ type: "ack", id });
  listener?.(event);
}

function lose() {
  connection = undefined;
  const orphans = [...listeners.values()];
  listeners.clear();
  for (const listener of orphans) listener({ type: "error", error: SERVER_LOST });
  // A closed socket does not say why. A request finds out, and records it in `useServer`.
  request("clusters").catch(() => {});
}

export function openStream<K extends Kind>(
  type: K,
  cluster: string,
  request: RequestOf<K>,
  listener: (event: EventOf<K>) => void,
): Stream {
  const id = ++lastId;
  listeners.set(id, listener as Listener);
  send({ type, id, cluster, request } as Start);
  const stop = () => {
    if (listeners.has(id)) send({ type: "stop", id });
  };
  return {
    stop,
    drop: () => {
      stop();
      listeners.delete(id);
    },
  };
}
