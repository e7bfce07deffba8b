import { CircleAlert, CircleCheck, Lock, Square, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { errorText, SERVER_LOST } from "../api/http";
import type { Outcome, SendReport } from "../api/types";
import { useClusters } from "../clusters/store";
import { useDisplay } from "../display/settings";
import { showTimestamp } from "../display/time";
import { counted, duration, whole } from "../lib/numbers";
import { Button } from "../ui/Button";
import { Badge, Message, Notice, ProgressBar, Spinner } from "../ui/messages";
import { type TableColumn, VirtualTable } from "../ui/VirtualTable";
import type { Send } from "./useSend";
import { rangesText, tally } from "./words";

export function useIsReadOnly(cluster: string): boolean {
  return useClusters(({ clusters }) => !!clusters?.find(({ name }) => name === cluster)?.read_only);
}

interface Props {
  cluster: string;
  send: Send;
  /** What the records' numbers count. */
  unit: "Record" | "Line";
  /** The buttons that start a send. */
  children: ReactNode;
}

/** The end of each panel: what starts a send, its progress, and what came of it. */
export function Footer({ cluster, send, unit, children }: Props) {
  const isReadOnly = useIsReadOnly(cluster);
  return (
    <div className="dock-footer stack">
      <div className="send-result" role="status" aria-label="Outcome" aria-busy={send.isRunning}>
        {send.isRunning ? <Running {...send} /> : <Ended {...send} unit={unit} />}
      </div>
      {isReadOnly && !send.isRunning && (
        <Notice tone="warning" icon={Lock}>
          <strong>{cluster} is read-only.</strong> ksift was told never to write to it. Choose
          another cluster, or add it again without the read-only mark.
        </Notice>
      )}
      {!isReadOnly && !send.isRunning && children}
    </div>
  );
}

function Running({ progress, waiting, isDry, stop }: Send) {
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
        <Button className="push" icon={Square} autoFocus onClick={stop}>
          Stop
        </Button>
      </div>
      {total !== undefined && (
        <ProgressBar label="Share of the records" share={done / (total || 1)} />
      )}
      {waiting && (
        <p className="field-error">
          Trying again. <Message text={waiting} />
        </p>
      )}
    </>
  );
}

function Ended({
  report,
  error,
  progress,
  outcomes = [],
  isDry,
  unit,
}: Send & Pick<Props, "unit">) {
  if (error) {
    const isUnknown = !isDry && (error === SERVER_LOST || progress?.checking === false);
    return (
      <>
        <Headline tone="danger">
          {isUnknown
            ? `${counted(progress?.checking === false ? progress.done : 0, "record")} acknowledged, and the rest of unknown outcome`
            : "Nothing was sent"}
        </Headline>
        <Reason text={errorText(error)} />
      </>
    );
  }
  if (!report || (report.dry_run && report.stop === "done")) return null;
  const { stop, failure, acknowledged, refused, unknown, last, notices } = report;
  const isUntouched = acknowledged + refused + unknown === 0;
  const fates = {
    refused: report.refused_records,
    "of unknown outcome": report.unknown_records,
    "not sent": report.unsent_records,
  };
  return (
    <>
      {stop === "done" ? (
        <Headline>
          Sent {counted(acknowledged, "record")} in {duration(report.elapsed_ms)}
        </Headline>
      ) : (
        <Headline tone={stop === "cancelled" ? "warning" : "danger"}>
          {isUntouched ? "Nothing was sent" : `Stopped: ${tally(report)}`}
        </Headline>
      )}
      {failure && <Reason text={failure.message} />}
      {Object.entries(isUntouched ? {} : fates).map(
        ([fate, ranges]) =>
          ranges.length > 0 && (
            <p key={fate}>
              {unit}s {fate}: {rangesText(ranges)}
            </p>
          ),
      )}
      {notices.map((notice) => (
        <p key={notice} className="muted">
          <Message text={notice} />
        </p>
      ))}
      {outcomes.length > 1 ? (
        <Outcomes outcomes={outcomes} unit={unit} total={acknowledged + refused + unknown} />
      ) : (
        last && !report.replay && <Receipt last={last} isOneOfMany={acknowledged > 1} />
      )}
    </>
  );
}

export function Headline({ tone, children }: { tone?: "warning" | "danger"; children: ReactNode }) {
  const Icon = tone ? { warning: TriangleAlert, danger: CircleAlert }[tone] : CircleCheck;
  return (
    <p className={`headline ${tone ?? "good"}`}>
      <Icon />
      <strong>{children}</strong>
    </p>
  );
}

export function Reason({ text }: { text: string | undefined }) {
  return (
    <p className="field-error">
      <Message text={text} />
    </p>
  );
}

interface ReceiptProps {
  last: NonNullable<SendReport["last"]>;
  isOneOfMany: boolean;
}

function Receipt({ last, isOneOfMany }: ReceiptProps) {
  const time = useDisplay((display) => display.time);
  const size = (bytes: number) => (bytes < 0 ? "-1 (null)" : `${whole(bytes)} B`);
  const facts = {
    Partition: last.partition,
    Offset: last.offset ?? "unknown",
    Timestamp: showTimestamp(last.timestamp, time),
    Key: size(last.key_size),
    Value: size(last.value_size),
  };
  return (
    <>
      {isOneOfMany && <p className="muted">The last of them:</p>}
      <dl className="receipt">
        {Object.entries(facts).map(([name, fact]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{fact}</dd>
          </div>
        ))}
      </dl>
    </>
  );
}

const TONES = {
  acknowledged: undefined,
  refused: "danger",
  unknown: "warning",
  unsent: "warning",
} as const;

function Outcomes({ outcomes, unit, total }: { outcomes: Outcome[]; unit: string; total: number }) {
  const columns: TableColumn<Outcome>[] = [
    { label: unit, cell: ({ number }) => number },
    {
      label: "Outcome",
      isText: true,
      cell: ({ fate }) => <Badge tone={TONES[fate]}>{fate}</Badge>,
    },
    { label: "Partition", cell: ({ partition }) => partition },
    { label: "Offset", cell: ({ offset }) => offset },
  ];
  return (
    <>
      <VirtualTable label="Each record's outcome" columns={columns} items={outcomes} />
      {total > outcomes.length && (
        <p className="muted">The first {whole(outcomes.length)} are listed.</p>
      )}
    </>
  );
}
