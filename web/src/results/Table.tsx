import { ArrowDown, ArrowUp } from "lucide-react";
import {
  type KeyboardEvent,
  memo,
  type PointerEvent,
  useLayoutEffect,
  useMemo,
  useRef,
} from "react";
import type { Row } from "../api/types";
import { classes } from "../lib/classes";
import { whole } from "../lib/numbers";
import { useClock } from "../lib/useClock";
import { focusOn } from "../shell/focus";
import { useTab, useTabState } from "../tabs/Tab";
import { Button } from "../ui/Button";
import { moveByKey, useVirtual, type Virtual } from "../ui/useVirtual";
import type { Column } from "./columns";
import { extendTo, moveTo, pickAll, togglePicked } from "./picking";
import { placeId } from "./row";
import { nextSort, type Sort } from "./sorting";
import "./table.css";

const ROW_HEIGHT = 26;

interface Props {
  rows: readonly Row[];
  columns: Column[];
  sort: Sort | undefined;
  /** New rows arrive on top, and the table cannot be sorted. */
  live: boolean;
  busy: boolean;
}

/** The results, as a listbox of which only the visible rows exist. */
export function Table({ rows, columns, sort, live, busy }: Props) {
  const tab = useTab();
  const selected = useTabState((state) => state.selected);
  const picked = useTabState((state) => state.picked?.rows);
  const selectedAt = useMemo(() => (selected ? rows.indexOf(selected) : -1), [rows, selected]);
  const virtual = useVirtual(rows.length, ROW_HEIGHT);
  const header = useRef<HTMLDivElement>(null);
  const now = useClock(columns.some(({ id }) => id === "age"));
  const { reveal, scrollTo } = virtual;
  useAnchor(rows, virtual, selectedAt, live);

  // biome-ignore lint/correctness/useExhaustiveDependencies: only a new selection scrolls, not new rows
  useLayoutEffect(() => {
    if (selectedAt >= 0) reveal(selectedAt);
  }, [selected, reveal]);

  const onKeyDown = (event: KeyboardEvent) => {
    const target = moveByKey(event.key, selectedAt, rows.length, virtual.rowsInView);
    const hasCtrl = event.ctrlKey || event.metaKey;
    if (target !== undefined) {
      const row = rows[target] as Row;
      if (event.shiftKey) extendTo(tab, rows, row);
      else if (hasCtrl) moveTo(tab, rows, row);
      else tab.select(row);
    } else if (event.key === " " && selected) togglePicked(tab, rows, selected);
    else if (event.key === "a" && hasCtrl) pickAll(tab, rows);
    else if (event.key === "Enter" && !hasCtrl) focusOn("detail");
    else return;
    event.preventDefault();
  };
  const onSort = (column: string) => {
    tab.set({ sort: nextSort(tab.state.sort ?? (sort?.descending ? undefined : sort), column) });
    scrollTo(0);
  };
  const onPoint = (row: Row, { shiftKey, ctrlKey, metaKey }: PointerEvent) => {
    if (shiftKey) extendTo(tab, rows, row);
    else if (ctrlKey || metaKey) togglePicked(tab, rows, row);
    else tab.select(row);
  };

  return (
    <div className="results-table">
      <div ref={header} className="results-header">
        {columns.map((column) => (
          <Heading key={column.id} column={column} sort={sort} disabled={live} onSort={onSort} />
        ))}
      </div>
      <div
        ref={virtual.ref}
        className="virtual results-rows"
        role="listbox"
        aria-label="Records"
        aria-multiselectable
        aria-busy={busy}
        aria-activedescendant={
          virtual.indexes.includes(selectedAt) ? `row-${selectedAt}` : undefined
        }
        tabIndex={0}
        data-focus="results"
        onKeyDown={onKeyDown}
        onScroll={(event) => header.current?.scrollTo({ left: event.currentTarget.scrollLeft })}
      >
        <div className="virtual-extent" style={virtual.extent}>
          <div style={virtual.window}>
            {virtual.indexes.map((at) => {
              const row = rows[at] as Row;
              return (
                // biome-ignore lint/a11y/useFocusableInteractive: the listbox keeps the focus
                <div
                  key={placeId(row)}
                  id={`row-${at}`}
                  className={classes("record", at === selectedAt && "open")}
                  role="option"
                  aria-selected={picked?.has(row) ?? at === selectedAt}
                  aria-posinset={at + 1}
                  aria-setsize={rows.length}
                  // In a stream the row may have moved by the time a click ends.
                  onPointerDown={(event) => onPoint(row, event)}
                >
                  <Cells row={row} columns={columns} now={now} />
                </div>
              );
            })}
          </div>
        </div>
      </div>
      {live && virtual.top >= 1 && (
        <Button look="primary" className="to-newest" icon={ArrowUp} onClick={() => scrollTo(0)}>
          {whole(Math.floor(virtual.top))} newer
        </Button>
      )}
    </div>
  );
}

/** As a stream adds rows on top, keeps in place those that are being read: scrolled to, or selected. */
function useAnchor(rows: readonly Row[], virtual: Virtual, selectedAt: number, live: boolean) {
  const before = useRef({ rows, selectedAt });
  useLayoutEffect(() => {
    const earlier = before.current;
    before.current = { rows, selectedAt };
    if (!live || earlier.rows === rows) return;
    const isSelectionInView = earlier.selectedAt >= 0 && earlier.selectedAt < virtual.rowsInView;
    if (virtual.top === 0 && !isSelectionInView) return;
    const was = Math.floor(virtual.top);
    const is = rows.indexOf(earlier.rows[was] as Row);
    if (is >= 0) virtual.scrollBy(is - was);
    else virtual.scrollTo(0);
  });
}

const Cells = memo(({ row, columns, now }: { row: Row; columns: Column[]; now: number }) =>
  columns.map(({ id, className, style, cell }) => (
    <span key={id} className={classes("cell", className)} style={style} data-column={id}>
      {cell(row, now)}
    </span>
  )),
);

interface HeadingProps {
  column: Column;
  sort: Sort | undefined;
  disabled: boolean;
  onSort: (column: string) => void;
}

function Heading({ column, sort, disabled, onSort }: HeadingProps) {
  const { id, label, name = label, className, style } = column;
  const isSorted = sort?.column === id;
  const state = isSorted ? `, now ${sort.descending ? "descending" : "ascending"}` : "";
  return (
    <button
      type="button"
      className={classes("cell", className, isSorted && "sorted")}
      style={style}
      title={name}
      aria-label={`Sort by ${name}${state}`}
      disabled={disabled}
      onClick={() => onSort(id)}
    >
      <span className="clip">{label}</span>
      {isSorted && (sort.descending ? <ArrowDown /> : <ArrowUp />)}
    </button>
  );
}
