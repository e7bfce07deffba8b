import {
  Bell,
  BellOff,
  ChevronLeft,
  ChevronRight,
  Pause,
  Play,
  Search as SearchIcon,
  Square,
} from "lucide-react";
import type { Row } from "../api/types";
import { DisplayMenu } from "../display/DisplayMenu";
import { ExportMenu } from "../export/ExportMenu";
import { beep } from "../run/beep";
import type { Run, RunState } from "../run/Run";
import { Search } from "../run/Search";
import { Tail } from "../run/Tail";
import { SendMenu } from "../send/SendMenu";
import { focusOn } from "../shell/focus";
import { useTab, useTabState } from "../tabs/Tab";
import { Button, IconButton, ToolButton } from "../ui/Button";
import { ContextButton } from "./Context";
import { openFind } from "./FindBar";
import { Status } from "./Status";

interface Props {
  run: Run;
  state: RunState;
  /** As the table shows them. */
  rows: readonly Row[];
}

export function Toolbar({ run, state, rows }: Props) {
  const tab = useTab();
  return (
    <div className="results-toolbar">
      <Status run={run} state={state} />
      {run instanceof Search && <Paging search={run} state={state} />}
      {run instanceof Tail && state.phase !== "ended" && <LiveControls tail={run} state={state} />}
      <div className="inline push results-tools">
        <ToolButton
          label="Find"
          icon={SearchIcon}
          disabled={state.rows.length === 0}
          onClick={() => openFind(tab)}
        />
        <ContextButton run={run} state={state} />
        <DisplayMenu onOrder={() => tab.set({ sort: undefined })} />
        <ExportMenu run={run} rows={rows} />
        <SendMenu run={run} rows={rows} />
      </div>
    </div>
  );
}

function Paging({ search, state }: { search: Search; state: RunState }) {
  const tab = useTab();
  const { phase, summary, page, error } = state;
  // The button goes away while the search runs, and would take the focus with it.
  const act = (action: () => void) => () => {
    focusOn("results");
    action();
  };
  const turn = (action: () => void) => () => {
    tab.select(undefined);
    action();
  };
  if (phase !== "ended") {
    return (
      <Button icon={Square} onClick={act(() => search.stop())}>
        Stop
      </Button>
    );
  }
  const hasMore = Boolean(summary?.cursor) && summary?.stop !== "end" && !error;
  return (
    <>
      {hasMore && search.canContinue && (
        <Button
          look="accent"
          title="Add the next page to the table"
          onClick={act(() => search.continue())}
        >
          Continue
        </Button>
      )}
      {(hasMore || page > 0) && (
        <div className="pager">
          <IconButton
            label="Previous page"
            icon={ChevronLeft}
            disabled={page === 0}
            onClick={turn(() => search.previous())}
          />
          <IconButton
            label="Next page"
            icon={ChevronRight}
            disabled={!hasMore}
            onClick={turn(() => search.next())}
          />
        </div>
      )}
      {!error && (search.canLoadNewer || (!hasMore && search.canContinue)) && (
        <Button
          look="quiet"
          title="Add the records produced since"
          onClick={act(() => (search.canLoadNewer ? search.loadNewer() : search.continue()))}
        >
          Load newer
        </Button>
      )}
    </>
  );
}

function LiveControls({ tail, state }: { tail: Tail; state: RunState }) {
  const tab = useTab();
  const sound = useTabState((state) => state.sound);
  const paused = state.pausedAt !== undefined;
  const toggleSound = () => {
    tab.set({ sound: !sound });
    if (!sound) beep();
  };
  return (
    <>
      <Button
        look={paused ? "accent" : undefined}
        icon={paused ? Play : Pause}
        onClick={() => tail.togglePause()}
      >
        {paused ? "Resume" : "Pause"}
      </Button>
      <IconButton
        label="Sound for each match"
        icon={sound ? Bell : BellOff}
        aria-pressed={sound}
        onClick={toggleSound}
      />
    </>
  );
}
