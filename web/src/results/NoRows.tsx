import { CircleAlert, Hourglass, Inbox, Radio, SearchX, ShieldOff, Unplug } from "lucide-react";
import { errorText } from "../api/http";
import { counted, percent } from "../lib/numbers";
import { hasCondition, isChanged, NO_RANGE } from "../query/form";
import type { Run, RunState } from "../run/Run";
import { Search } from "../run/Search";
import { useTab } from "../tabs/Tab";
import { Button } from "../ui/Button";
import { Blank, Message } from "../ui/messages";
import { retry } from "./Notices";

const STOPPED = "The stream has stopped";

/** In place of an empty table: what is going on or was covered, and what to try next. */
export function NoRows({ run, state }: { run: Run; state: RunState }) {
  const tab = useTab();
  const { phase, error, progress } = state;
  const filtered = hasCondition(run.form);
  const read = counted(progress.scanned, "record");

  if (error?.code === "cancelled") {
    return (
      <Blank
        icon={SearchX}
        title="Stopped before anything was read"
        actions={<Button onClick={() => retry(tab, run)}>Start again</Button>}
      />
    );
  }
  if (error?.code === "forbidden") {
    return (
      <Blank icon={ShieldOff} title="You are not allowed to read this">
        <p>
          <Message text={error.message} />
        </p>
        <p className="hint">This server's operator decides who may read which topics.</p>
      </Blank>
    );
  }
  if (error?.code === "rejected") {
    const again = <Button onClick={() => retry(tab, run)}>Retry</Button>;
    return (
      <Blank failed icon={Hourglass} title="Rejected" actions={again}>
        <p>
          <Message text={error.message} />
        </p>
      </Blank>
    );
  }
  if (error) {
    const isOutage = error.code === "unavailable";
    const title = isOutage ? "The records cannot be reached" : "This search cannot run";
    return (
      <Blank
        failed
        icon={isOutage ? Unplug : CircleAlert}
        title={state.topics.length > 0 && !(run instanceof Search) ? STOPPED : title}
        actions={
          error.code !== "bad_request" && <Button onClick={() => retry(tab, run)}>Retry</Button>
        }
      >
        <p>
          <Message text={errorText(error)} />
        </p>
      </Blank>
    );
  }
  if (phase === "live") {
    return (
      <Blank icon={Radio} title={filtered ? "Waiting for a match" : "Waiting for new records"}>
        <p>{filtered ? `${read} checked so far.` : "Records appear here as they are written."}</p>
      </Blank>
    );
  }
  if (phase === "queued") {
    return (
      <Blank icon={Hourglass} title="Queued">
        <p>The server is busy. This search got place {state.position}, and starts by itself.</p>
      </Blank>
    );
  }
  if (phase !== "ended") {
    return (
      <Blank title={phase === "starting" ? "Finding the range" : "Searching"}>
        <p>
          {progress.scanned > 0 ? `No match yet in ${read}.` : "Matches appear as they are found."}
        </p>
      </Blank>
    );
  }
  if (state.summary?.stop === "failed" && progress.covered === 0) {
    return (
      <Blank failed icon={CircleAlert} title="Nothing could be read">
        <p>This does not mean that there are no records. The reason is above.</p>
      </Blank>
    );
  }
  if (run instanceof Search) return <NothingFound search={run} state={state} />;
  return (
    <Blank
      icon={Radio}
      title={STOPPED}
      actions={<Button onClick={() => tab.start(true)}>Start again</Button>}
    >
      <p>{filtered ? `No match in ${read}.` : "No record arrived."}</p>
    </Blank>
  );
}

function NothingFound({ search, state }: { search: Search; state: RunState }) {
  const tab = useTab();
  const { form } = search;
  const { summary, progress, problems, page } = state;
  const filtered = hasCondition(form);
  const isWhole =
    summary?.stop === "end" && !summary.incomplete && problems.length + progress.unanswered === 0;
  const isNarrowed = isChanged(form, ["from", "to", "duration", "offsets", "partitions"]);
  const what = filtered ? "match" : "record";
  const title = isWhole
    ? `No ${page > 0 ? "further " : ""}${what} in this range`
    : `No ${what} in the part that was read`;
  const actions = (
    <>
      {summary?.stop !== "end" && search.canContinue && (
        <Button look="primary" onClick={() => search.continue()}>
          Keep searching
        </Button>
      )}
      {isNarrowed && (
        <Button onClick={() => tab.submit({ ...NO_RANGE, partitions: "" })}>
          Search everything
        </Button>
      )}
      {form.text && !form.ignore_case && (
        <Button onClick={() => tab.submit({ ignore_case: true })}>Ignore case</Button>
      )}
      <Button icon={Radio} onClick={() => tab.start(true)}>
        Wait for one
      </Button>
    </>
  );
  return (
    <Blank icon={filtered ? SearchX : Inbox} title={title} actions={actions}>
      <p>
        Read {counted(progress.scanned, "record")} in{" "}
        {counted(progress.partitions?.length ?? 0, "partition")}
        {progress.total > 0 && `: ${percent(progress.covered, progress.total)} of the range`}.
      </p>
      {summary?.hints.map((hint) => (
        <p key={hint} className="hint">
          <Message text={hint} />
        </p>
      ))}
    </Blank>
  );
}
