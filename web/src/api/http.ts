import { token, useServer } from "./access";
import type { ApiError } from "./types";

export const SERVER_LOST: ApiError = {
  code: "unavailable",
  message: "The ksift server does not answer. Check that it is still running.",
};

/** A request that the server refused, or that did not reach it. */
export class Refusal extends Error {
  constructor(readonly detail: ApiError) {
    super(detail.message);
  }
}

export function detailOf(error: unknown): ApiError {
  return error instanceof Refusal ? error.detail : { code: "internal", message: String(error) };
}

export function errorText(error: ApiError | undefined): string | undefined {
  return error && (error.suggestion ? `${error.message}; ${error.suggestion}` : error.message);
}

interface Options {
  /** POST if there is a body, else GET. */
  method?: string;
  /** A file goes as it is, and anything else as JSON. */
  body?: unknown;
  signal?: AbortSignal;
}

export async function request(path: string, options: Options = {}): Promise<Response> {
  const { body, signal, method = body ? "POST" : "GET" } = options;
  const response = await fetch(`api/${path}`, {
    method,
    signal,
    // A team's server has no such token, and a proxy before it may use the header itself.
    headers: token() ? { Authorization: `Bearer ${token()}` } : {},
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => {
    signal?.throwIfAborted();
    useServer.setState({ state: "lost" });
    throw new Refusal(SERVER_LOST);
  });
  useServer.setState({ state: response.status === 401 ? "unauthorized" : "reached" });
  if (response.ok) return response;
  // A proxy in between may answer with something else than our JSON.
  const fallback = { code: "unavailable", message: `The server answered ${response.status}.` };
  throw new Refusal(await response.json().catch(() => fallback));
}

/** Keys, values and offsets travel as strings, so parsing the answer rounds nothing. */
export async function json<T>(path: string, options?: Options): Promise<T> {
  return (await request(path, options)).json();
}
