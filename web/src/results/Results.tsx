import { SearchX } from "lucide-react";
import { useEffect, useMemo } from "react";
import { useStore } from "zustand";
import { Detail } from "../detail/Detail";
import { useDisplay } from "../display/settings";

import { literalPattern } from "../lib/spans";
import { useSettled } from "../lib/useAsync";
import type { Run, RunState } from "../run/Run";
import { Tail } from "../run/Tail";
import { useTab, useTabState } from "../tabs/Tab";
import { Blank } from "../ui/messages";
import { columnsOf, measure } from "./columns";
import { FindBar } from "./FindBar";
import { kjqFinder, textFinder } from "./finding";
import { NoRows } from "./NoRows";
import { Notices } from "./Notices";
import { isAt } from "./row";
import { RangeProgress } from "./Status";
import { compareBy, sortOf } from "./sorting";
import { Table } from "./Table";
import { Timeline } from "./Timeline";
import { Toolbar } from "./Toolbar";
import { useArranged } from "./useArranged";
import "./results.css";

const TYPING_MS = 150;

/** All that one run has found, and the record that is selected in it. */
export function Results({ run }: { run: Run }) {
  const state = useStore(run.store);
  const find = useTabState((tab) => tab.find);
  const selected = useTabState((tab) => tab.selected);
  const live = run instanceof Tail && state.phase !== "ended";
  const sort = useSort(live);
  const { finder, finding } = useFinding(run);
  const compare = useMemo(() => sort && compareBy(sort), [sort]);
  const arranged = useArranged(state.rows, finder, compare);
  const columns = useColumns(state, finding);
  useWantedRecord(state);

  const hasRows = state.rows.length > 0;
  const hasBegun = !state.error || state.topics.length > 0;
  return (
    <section className="results" aria-label="Results">
      {(hasRows || (state.phase !== "ended" && !live)) && (
        <Timeline rows={arranged.rows} run={run} state={state} />
      )}
      {hasBegun && !(run instanceof Tail) && <RangeProgress state={state} />}
      {hasBegun && <Toolbar run={run} state={state} rows={arranged.rows} />}
      <Notices run={run} state={state} />
      {find && <FindBar find={find} arranged={arranged} loaded={state.rows.length} />}
      <div className="results-body">
        {!hasRows && <NoRows run={run} state={state} />}
        {hasRows && arranged.rows.length === 0 && (
          <Blank icon={SearchX} title="No loaded row matches">
            <p>Find looks only at the rows that this search has loaded.</p>
          </Blank>
        )}
        {arranged.rows.length > 0 && (
          <Table rows={arranged.rows} busy={arranged.busy} {...{ columns, sort, live }} />
        )}
        {selected && <Detail run={run} row={selected} finding={finding} />}
      </div>
    </section>
  );
}

function useSort(live: boolean) {
  const chosen = useTabState((tab) => tab.sort);
  const order = useDisplay((display) => display.order);
  return useMemo(() => (live ? undefined : (chosen ?? sortOf(order))), [live, chosen, order]);
}

function useFinding(run: Run) {
  const typed = useTabState((tab) => tab.find);
  const settled = useSettled(typed, TYPING_MS);
  const find = typed && settled?.text ? settled : undefined;
  return useMemo(() => {
    const finding = find?.mode === "text" ? literalPattern(find.text) : undefined;
    const finder = finding ? textFinder(finding) : find && kjqFinder(run, find.text);
    return { finder, finding };
  }, [run, find]);
}

function useColumns({ rows, columns: labels, topics }: RunState, finding: RegExp | undefined) {
  const display = useDisplay();
  const widths = useMemo(() => measure(rows, display), [rows, display]);
  const manyTopics = topics.length > 1;
  return useMemo(
    () => columnsOf({ widths, display, labels, manyTopics, finding }),
    [widths, display, labels, manyTopics, finding],
  );
}

function useWantedRecord({ rows }: RunState) {
  const tab = useTab();
  const wanted = useTabState((state) => state.wanted);
  const row = useMemo(() => wanted && rows.find((row) => isAt(row, wanted)), [rows, wanted]);
  useEffect(() => {
    if (row && !tab.state.selected) tab.select(row);
  }, [tab, row]);
}
