import { Lock, Square } from "lucide-react";
import type { ReactNode } from "react";
import { useClusters } from "../clusters/store";
import { counted, duration, whole } from "../lib/numbers";
import { Button, type Look } from "../ui/Button";
import { Notice, ProgressBar, Reason, Spinner } from "../ui/messages";
import { SendResult, type Unit } from "./SendResult";
import type { Send } from "./useSend";

export function useIsReadOnly(cluster: string): boolean {
  return useClusters(({ clusters }) => !!clusters?.find(({ name }) => name === cluster)?.read_only);
}

interface Props {
  cluster: string;
  send: Send;
  unit: Unit;
  label: string;
  look?: Look;
  /** Absent while something is missing. */
  onStart: (() => void) | undefined;
  /** What to know before starting. */
  children: ReactNode;
}

/** The end of each panel: what starts a send, its progress, and what came of it. */
export function Footer({ cluster, send, unit, label, look = "primary", onStart, children }: Props) {
  const { stop } = send;
  const isRefused = useIsReadOnly(cluster) && !stop;
  const act = stop ?? onStart;
  return (
    <div className="dock-footer stack">
      <div className="send-result" role="status" aria-label="Outcome" aria-busy={Boolean(stop)}>
        {stop ? <Running {...send} /> : <SendResult {...send} unit={unit} />}
      </div>
      {!stop && !isRefused && children}
      {isRefused ? (
        <Notice tone="warning" icon={Lock}>
          <strong>{cluster} is read-only.</strong> ksift was told never to write to it. Choose
          another cluster, or add it again without the read-only mark.
        </Notice>
      ) : (
        // One button throughout keeps the focus. A send can end between the halves of a double click.
        <Button
          look={stop ? undefined : look}
          icon={stop && Square}
          disabled={!act}
          onClick={({ detail }) => detail < 2 && act?.()}
          onKeyDown={(event) => event.repeat && event.preventDefault()}
        >
          {stop ? `Stop ${send.isDry ? "the dry run" : "sending"}` : label}
        </Button>
      )}
    </div>
  );
}

function Running({ progress, waiting, isQueued, isDry }: Send) {
  const { checking = true, done = 0, total, elapsed_ms = 0 } = progress ?? {};
  const left = total && done > 0 && !checking && ((total - done) / done) * elapsed_ms;
  return (
    <>
      <div className="inline">
        <Spinner />
        <strong>{checking || isDry ? "Checking" : "Sending"}</strong>
        <span className="muted clip">
          {total ? `${whole(done)} of ${whole(total)}` : counted(done, "record")}
          {left ? ` · ${duration(Math.ceil(left / 1000) * 1000)} left` : ""}
        </span>
      </div>
      {total !== undefined && (
        <ProgressBar label="Share of the records" share={done / (total || 1)} />
      )}
      {isQueued && !progress && <p className="muted">Queued: the server is busy.</p>}
      {waiting && <Reason text={`trying again: ${waiting}`} />}
    </>
  );
}
