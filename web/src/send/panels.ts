// The open panels that write to Kafka. Each keeps what it was opened for, whatever is searched next.
import { create } from "zustand";
import type { Place, Query, Row } from "../api/types";
import { whole } from "../lib/numbers";
import type { Form } from "../query/form";
import type { Run } from "../run/Run";
import type { Tab } from "../tabs/Tab";
import { toast } from "../ui/toast";

/** As many as the server takes in one request. */
const MAX_REPRODUCED = 1000;

/** The search that records come from. */
export interface Source {
  cluster: string;
  form: Form;
  query: Query;
}

export interface Destination {
  cluster: string;
  topic: string;
}

export interface Originals extends Source {
  places: Place[];
}

type Purpose =
  | { kind: "Produce" | "Import" }
  | { kind: "Re-produce"; originals: Originals }
  | { kind: "Replay"; source: Source };

export type Panel = Purpose & {
  id: number;
  to: Destination;
  /** Set while it is sending. */
  stop?: () => void;
};

interface Panels {
  panels: Panel[];
  /** The one in view. With none, they all go on out of sight. */
  shown?: number;
}

export const usePanels = create<Panels>(() => ({ panels: [] }));

let lastId = 0;

function open(purpose: Purpose, to: Destination) {
  const id = ++lastId;
  usePanels.setState(({ panels }) => ({ panels: [...panels, { ...purpose, id, to }], shown: id }));
}

export function showPanel(shown: number | undefined) {
  usePanels.setState({ shown });
}

export function changePanel(id: number, changes: Partial<Pick<Panel, "to" | "stop">>) {
  usePanels.setState(({ panels }) => ({
    panels: panels.map((panel) => (panel.id === id ? { ...panel, ...changes } : panel)),
  }));
}

/** One that is sending is only stopped, since the user has yet to see how far it came. */
export function closePanel({ id, stop }: Panel) {
  if (stop) {
    stop();
    return showPanel(id);
  }
  const { panels, shown } = usePanels.getState();
  const rest = panels.filter((panel) => panel.id !== id);
  usePanels.setState({ panels: rest, shown: shown === id ? rest.at(-1)?.id : shown });
}

/** The topic is filled in only if the tab leaves no doubt about it. */
export function openForTopic(kind: "Produce" | "Import", { state: { cluster, form } }: Tab) {
  open({ kind }, { cluster, topic: onlyOne(form.topics) });
}

export function reproduce({ cluster, form, query }: Run, rows: readonly Row[]) {
  if (rows.length > MAX_REPRODUCED) {
    return toast(`Select at most ${whole(MAX_REPRODUCED)} records, or replay the search`);
  }
  // Whatever the table's order, each partition's records keep theirs.
  const places = rows
    .map(({ topic, partition, offset }) => ({ topic, partition, offset }))
    .sort((a, b) => Number(BigInt(a.offset) - BigInt(b.offset)));
  const topic = onlyOne(places.map((place) => place.topic));
  open({ kind: "Re-produce", originals: { cluster, form, query, places } }, { cluster, topic });
}

export function replay({ cluster, form, query }: Run) {
  open({ kind: "Replay", source: { cluster, form, query } }, { cluster, topic: "" });
}

function onlyOne(topics: string[]): string {
  return new Set(topics).size === 1 ? (topics[0] as string) : "";
}
