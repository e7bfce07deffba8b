import { CircleAlert, CircleCheck, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import { errorText, SERVER_LOST } from "../api/http";
import type { Outcome, SendReport } from "../api/types";
import { useDisplay } from "../display/settings";
import { showTimestamp } from "../display/time";
import { counted, duration, whole } from "../lib/numbers";
import { BLANK } from "../query/form";
import { neighboursOf } from "../query/link";
import { openTab } from "../tabs/workspace";
import { LinkButton } from "../ui/Button";
import { Badge, Notes, Reason } from "../ui/messages";
import { type TableColumn, VirtualTable } from "../ui/VirtualTable";
import type { Send } from "./useSend";
import { rangesText, tally } from "./words";

/** What the records' numbers count. */
export type Unit = "Record" | "Line";

/** What came of a send. */
export function SendResult(send: Send & { unit: Unit }) {
  const { report, error, progress, outcomes = [], cluster = "", isDry, unit } = send;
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
      <Notes notices={notices} />
      {outcomes.length > 1 ? (
        <Outcomes outcomes={outcomes} unit={unit} total={acknowledged + refused + unknown} />
      ) : (
        last &&
        !report.replay && <Receipt cluster={cluster} last={last} isOneOfMany={acknowledged > 1} />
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

interface ReceiptProps {
  cluster: string;
  last: NonNullable<SendReport["last"]>;
  isOneOfMany: boolean;
}

function Receipt({ cluster, last, isOneOfMany }: ReceiptProps) {
  const time = useDisplay((display) => display.time);
  const size = (bytes: number) => (bytes < 0 ? "-1 (null)" : `${whole(bytes)} B`);
  const { topic, partition, offset = "" } = last;
  const show = () => openTab(neighboursOf(cluster, { topic, partition, offset }, BLANK));
  const facts = {
    Partition: partition,
    Offset: offset ? (
      <LinkButton
        title="Show the record"
        aria-label={`Show the record at offset ${offset}`}
        onClick={show}
      >
        {offset}
      </LinkButton>
    ) : (
      "unknown"
    ),
    Timestamp: showTimestamp(last.timestamp, time),
    Key: size(last.key_size),
    Value: size(last.value_size),
  };
  return (
    <>
      {isOneOfMany && <p className="muted">The last to be acknowledged:</p>}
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
