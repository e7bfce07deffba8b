import { counted, whole } from "../lib/numbers";
import type { Run, RunState } from "../run/Run";
import { Search } from "../run/Search";
import { type Tab, useTab } from "../tabs/Tab";
import { LinkButton } from "../ui/Button";
import { Message, Notice } from "../ui/messages";

const PROBLEMS_SHOWN = 3;

export function retry(tab: Tab, run: Run) {
  if (run instanceof Search) run.retry();
  else tab.start(true);
}

/** Everything that makes the rows less than the whole answer. */
export function Notices({ run, state }: { run: Run; state: RunState }) {
  const tab = useTab();
  const { error, problems, summary, progress, rows, phase } = state;
  const { unanswered, undecodable } = progress;
  const pending = summary?.pending_matches;
  const hidden = problems.length - PROBLEMS_SHOWN;
  const again = phase === "ended" && <LinkButton onClick={() => retry(tab, run)}>Retry</LinkButton>;
  return (
    <>
      {error && rows.length > 0 && (
        <Notice tone="danger" action={again}>
          {run instanceof Search ? "The search" : "The stream"} stopped.{" "}
          <Message text={error.message} />
        </Notice>
      )}
      {problems.length > 0 && (
        <Notice tone="danger" action={again}>
          <strong>Records may be missing.</strong> {problems.slice(0, PROBLEMS_SHOWN).join("\n")}
          {hidden > 0 && (
            <details>
              <summary>{whole(hidden)} more</summary>
              <div className="more-problems">{problems.slice(PROBLEMS_SHOWN).join("\n")}</div>
            </details>
          )}
        </Notice>
      )}
      {state.notices.map((notice) => (
        <Notice key={notice} tone="warning">
          <Message text={notice} />
        </Notice>
      ))}
      {unanswered > 0 && (
        <Notice tone="warning">
          <strong>{counted(unanswered, "record")} could not be tested, and may match.</strong>{" "}
          <Message text={summary?.unanswered_reason} />
        </Notice>
      )}
      {summary && summary.pending_offsets > 0 && pending !== 0 && (
        <Notice
          tone="warning"
          action={
            <LinkButton onClick={() => tab.submit({ isolation: "uncommitted" })}>
              Show uncommitted
            </LinkButton>
          }
        >
          An open transaction holds back{" "}
          {pending === undefined
            ? counted(summary.pending_offsets, "offset")
            : counted(pending, "match", "matches")}
          .
        </Notice>
      )}
      {undecodable > 0 &&
        run.form.poison !== "only" &&
        (run.form.filter || run.form.poison === "drop") && (
          <Notice
            action={
              <LinkButton onClick={() => tab.submit({ poison: "only", filter: "" })}>
                Show them
              </LinkButton>
            }
          >
            {counted(undecodable, "record")} among those decoded {undecodable === 1 ? "is" : "are"}{" "}
            undecodable.
          </Notice>
        )}
      {summary && summary.unswept_offsets > 0 && (
        <Notice
          action={<LinkButton onClick={() => tab.submit({ late: "" })}>Search them</LinkButton>}
        >
          {counted(summary.unswept_offsets, "offset")} after the window were not searched for late
          records.
        </Notice>
      )}
    </>
  );
}
