// Selecting several rows, with the keys and clicks of a file manager.
import type { Row } from "../api/types";
import type { Tab } from "../tabs/Tab";

/** Selects the rows from the anchor to `row`. */
export function extendTo(tab: Tab, rows: readonly Row[], row: Row) {
  const earlier = tab.state.picked?.anchor ?? tab.state.selected;
  const anchor = earlier && rows.includes(earlier) ? earlier : row;
  const ends = [rows.indexOf(anchor), rows.indexOf(row)];
  const range = rows.slice(Math.min(...ends), Math.max(...ends) + 1);
  tab.set({ selected: row, picked: { rows: new Set(range), anchor } });
}

export function togglePicked(tab: Tab, rows: readonly Row[], row: Row) {
  const picked = new Set(tab.selection(rows));
  if (!picked.delete(row)) picked.add(row);
  tab.set({ selected: row, picked: { rows: picked, anchor: row } });
}

export function pickAll(tab: Tab, rows: readonly Row[]) {
  tab.set({ picked: { rows: new Set(rows), anchor: rows[0] as Row } });
}

/** Opens `row`, and leaves the selection as it is. */
export function moveTo(tab: Tab, rows: readonly Row[], row: Row) {
  tab.set({ selected: row, picked: { rows: new Set(tab.selection(rows)), anchor: row } });
}
