import { create } from "zustand";
import { persist } from "zustand/middleware";
import { type Form, MODES, type Mode } from "./form";

const HISTORY_LENGTH = 30;

export interface SavedSearch {
  name: string;
  /** As `writeLink` gives it, so that it stays readable when the form gains fields. */
  link: string;
}

interface Memory {
  /** Newest first. */
  history: Record<Mode, string[]>;
  saved: SavedSearch[];
}

/** The searches that this browser remembers. */
export const useMemory = create<Memory>()(
  persist((): Memory => ({ history: { text: [], filter: [], key: [] }, saved: [] }), {
    name: "ksift.searches",
  }),
);

// Otherwise the next search in this window would overwrite what another window has saved.
window.addEventListener("storage", () => void useMemory.persist.rehydrate());

export function remember(form: Form) {
  const history = { ...useMemory.getState().history };
  for (const [mode] of MODES.filter(([mode]) => form[mode] !== "")) {
    history[mode] = [...new Set([form[mode], ...history[mode]])].slice(0, HISTORY_LENGTH);
  }
  useMemory.setState({ history });
}

export function forgetHistory(mode: Mode) {
  useMemory.setState(({ history }) => ({ history: { ...history, [mode]: [] } }));
}

export function saveSearch(search: SavedSearch) {
  deleteSearch(search.name);
  useMemory.setState(({ saved }) => ({
    saved: [...saved, search].sort((a, b) => a.name.localeCompare(b.name)),
  }));
}

export function deleteSearch(name: string) {
  useMemory.setState(({ saved }) => ({ saved: saved.filter((search) => search.name !== name) }));
}
