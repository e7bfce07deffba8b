// All searches share one WebSocket, since a browser allows only six HTTP connections to a server.
import { token } from "./access";
import { request, SERVER_LOST } from "./http";
import type { ClientMessage, SearchEvent, SearchRequest, ServerMessage } from "./types";

export interface Stream {
  /** Ends the search; its summary still arrives. */
  stop: () => void;
  /** Ends the search; nothing more arrives. */
  drop: () => void;
}

const listeners = new Map<number, (event: SearchEvent) => void>();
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
  void connect().then((socket) => socket.send(JSON.stringify(message)));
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

export function openStream(
  cluster: string,
  search: SearchRequest,
  listener: (event: SearchEvent) => void,
): Stream {
  const id = ++lastId;
  listeners.set(id, listener);
  send({ type: "search", id, cluster, request: search });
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
