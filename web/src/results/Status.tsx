import type { ReactNode } from "react";
import type { ApiError, Summary } from "../api/types";
import { brief, bytes, counted, duration, percent, whole } from "../lib/numbers";
import { hasCondition } from "../query/form";
import type { Run, RunState } from "../run/Run";
import { Tail } from "../run/Tail";
import { millisLeft } from "../run/totals";
import { useTabState } from "../tabs/Tab";
import { Badge, ProgressBar, Spinner } from "../ui/messages";

const STOPS: Record<Summary["stop"], string> = {
  end: "end of range",
  limit: "page full",
  size_limit: "page full by size",
  scan_limit: "scan limit reached",
  timeout: "timed out",
  cancelled: "stopped",
  failed: "incomplete",
};

type Facts = (string | false | undefined)[];

function failure({ code }: ApiError): string {
  return code === "rejected" ? code : "failed";
}

function searchFacts({ phase, progress, summary, error, page, rows }: RunState): Facts {
  const { scanned, covered, total, matched } = progress;
  const left = millisLeft(progress);
  const ended = phase === "ended";
  return [
    page > 0 && `page ${page + 1}`,
    phase === "queued" && "queued",
    ended && (error ? failure(error) : summary && STOPS[summary.stop]),
    phase === "sweeping" && "window done, looking for late records",
    !ended && left !== undefined && `${duration(Math.ceil(left / 1000) * 1000)} left`,
    ended && matched > rows.length && `${whole(matched)} so far`,
    total > 0 &&
      `${brief(scanned)} read (${percent(covered, total)}${covered < total ? ` of ${brief(total)}` : ""})`,
    progress.bytes > 0 && bytes(progress.bytes),
    ended && !error && duration(progress.elapsed_ms),
  ];
}

function tailFacts(state: RunState): Facts {
  const { phase, progress, skipped, pausedAt, arrived, error, summary } = state;
  return [
    phase === "ended" &&
      (error ? failure(error) : summary?.stop === "failed" ? "failed" : "stopped"),
    pausedAt !== undefined && `paused, ${whole(arrived - pausedAt)} since`,
    `${whole(progress.scanned)} received`,
    `${whole(Math.max(arrived, progress.matched))} matched`,
    skipped > 0 && `${whole(skipped)} too fast to show`,
    bytes(progress.bytes),
  ];
}

/** How many rows are shown, and what was read to find them. */
export function Status({ run, state }: { run: Run; state: RunState }) {
  const count = state.rows.length;
  const picked = useTabState((tab) => tab.picked?.rows.size);
  const isTail = run instanceof Tail;
  const facts = (isTail ? tailFacts(state) : searchFacts(state)).filter(Boolean).join(" · ");
  const noun = hasCondition(run.form)
    ? counted(count, "match", "matches")
    : counted(count, "record");
  let sign: ReactNode;
  if (state.phase === "live") sign = <span className="pulse" />;
  else if (state.phase !== "ended") sign = <Spinner />;
  return (
    // A screen reader waits for the outcome, instead of reading out every step.
    <div className="status" role="status" aria-label="Progress" aria-busy={state.phase !== "ended"}>
      {sign}
      <strong>{isTail ? `Showing ${whole(count)}` : noun}</strong>
      {picked !== undefined && <Badge>{whole(picked)} selected</Badge>}
      <span className="muted clip" title={facts}>
        {facts}
      </span>
    </div>
  );
}

export function RangeProgress({ state: { progress, phase, error } }: { state: RunState }) {
  const { covered, total } = progress;
  const share = total > 0 ? covered / total : Number(phase === "ended" && !error);
  return <ProgressBar label="Share of the range read" share={share} />;
}
