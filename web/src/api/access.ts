import { create } from "zustand";

const TOKEN_KEY = "ksift.token";

/** What the last request found out about the server. */
export const useServer = create<{ state: "reached" | "lost" | "unauthorized" }>(() => ({
  state: "reached",
}));

/** Moves the token of the printed address into storage, so that no copied link holds it. */
export function takeToken(): boolean {
  const found = /^#token=(.+)$/.exec(location.hash)?.[1];
  if (!found) return false;
  localStorage.setItem(TOKEN_KEY, found);
  history.replaceState(null, "", location.pathname + location.search);
  return true;
}

export function token(): string {
  return localStorage.getItem(TOKEN_KEY) ?? "";
}
