import { createContext, use } from "react";
import { createStore, useStore } from "zustand";
import type { Place, Row } from "../api/types";
import { useDisplay } from "../display/settings";
import { zoneOf } from "../display/time";
import { type Form, firstMode, hasSource, type Mode, toQuery } from "../query/form";
import type { Link } from "../query/link";
import { remember } from "../query/memory";
import type { Sort } from "../results/sorting";
import { beep } from "../run/beep";
import type { Run } from "../run/Run";
import { Search } from "../run/Search";
import { Tail } from "../run/Tail";

export interface TabState {
  cluster: string;
  form: Form;
  mode: Mode;
  collapsed: boolean;
  /** Of the form as it was when it was last submitted. */
  run?: Run;
  /** The row that is open. */
  selected?: Row;
  /** Set while the selection is not just that row. A range is extended from its anchor. */
  picked?: { rows: ReadonlySet<Row>; anchor: Row };
  /** To be selected once it arrives. */
  wanted?: Place;
  /** Chosen in a column's header; it overrides the order in the display options. */
  sort?: Sort;
  /** The search among the loaded rows, while its bar is open. */
  find?: { mode: "text" | "filter"; text: string };
  sound: boolean;
}

let lastId = 0;

export function shownZone(): string {
  return zoneOf(useDisplay.getState().time);
}

/** One search: its form, its results and what is selected. It lives on while another is shown. */
export class Tab {
  readonly id = ++lastId;
  readonly store;

  constructor({ cluster, form }: Link) {
    this.store = createStore<TabState>(() => ({
      cluster,
      form,
      mode: firstMode(form) ?? "text",
      collapsed: false,
      sound: false,
    }));
  }

  get state(): TabState {
    return this.store.getState();
  }

  get isLive(): boolean {
    const { run } = this.state;
    return run instanceof Tail && run.store.getState().phase !== "ended";
  }

  /** What its results show, or else what its form holds. */
  get link(): Link {
    const { cluster, form, run, wanted } = this.state;
    return { cluster, form: run?.form ?? form, live: run instanceof Tail, record: wanted };
  }

  set(changes: Partial<TabState>) {
    this.store.setState(changes);
  }

  select(row: Row | undefined) {
    this.set({ selected: row, picked: undefined });
  }

  /** Those of `rows` that are selected, in their order. */
  selection(rows: readonly Row[]): Row[] {
    const { picked, selected } = this.state;
    return rows.filter((row) => picked?.rows.has(row) ?? row === selected);
  }

  edit(changes: Partial<Form>) {
    this.set({ form: { ...this.state.form, ...changes } });
  }

  /** Edits the form and runs it; a live stream starts again as one. */
  submit(changes: Partial<Form> = {}) {
    this.edit(changes);
    this.start(this.isLive);
  }

  show({ cluster, form, live, record }: Link) {
    this.set({
      cluster: cluster || this.state.cluster,
      form,
      mode: firstMode(form) ?? this.state.mode,
    });
    this.start(live ?? false, record);
  }

  start(live: boolean, wanted?: Place) {
    const { cluster, form, run: earlier } = this.state;
    earlier?.dispose();
    const query = toQuery(form, shownZone(), live);
    let run: Run | undefined;
    if (hasSource(form)) {
      remember(form);
      run = live
        ? new Tail(cluster, form, query).start(() => this.state.sound && beep())
        : new Search(cluster, form, query).start();
    }
    this.select(undefined);
    this.set({ run, wanted, sort: undefined, find: undefined });
  }

  toggleLive() {
    if (this.isLive) this.state.run?.stop();
    else this.start(true);
  }
}

export const TabContext = createContext<Tab | undefined>(undefined);

/** The tab that is shown. */
export function useTab(): Tab {
  return use(TabContext) as Tab;
}

export function useTabState<T>(pick: (state: TabState) => T): T {
  return useStore(useTab().store, pick);
}
