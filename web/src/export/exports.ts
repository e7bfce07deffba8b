// Exports that are under way or have ended. The browser's own download writes the file.
import { create } from "zustand";
import { openStream } from "../api/streams";
import type { ApiError, ExportRequest, Progress, Schemas } from "../api/types";
import { save } from "../lib/save";

export interface Export {
  id: number;
  stop: () => void;
  /** It had to wait for a worker of a team's server. */
  isQueued?: boolean;
  progress?: Progress;
  /** The browser has begun to save it. */
  isSaving?: boolean;
  done?: Extract<Schemas["ExportEvent"], { type: "done" }>;
  error?: ApiError;
}

const SHOWN_MS = 8000;

export const useExports = create<Export[]>(() => []);

let lastId = 0;

export function dismissExport(id: number) {
  useExports.setState((all) => all.filter((other) => other.id !== id), true);
}

export function startExport(cluster: string, request: ExportRequest) {
  const id = ++lastId;
  const change = (changes: Partial<Export>) =>
    useExports.setState(
      (all) => all.map((it) => (it.id === id ? { ...it, ...changes } : it)),
      true,
    );
  const { stop } = openStream("export", cluster, request, (event) => {
    switch (event.type) {
      case "queued":
        return change({ isQueued: true });
      case "ready":
        save(`api/downloads/${event.ticket}`);
        return change({ isSaving: true });
      case "done":
        if (event.notices.length === 0) setTimeout(() => dismissExport(id), SHOWN_MS);
        return change({ done: event });
      default:
        return change(event);
    }
  });
  useExports.setState((all) => [...all, { id, stop }], true);
}
