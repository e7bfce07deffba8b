import { TableProperties } from "lucide-react";
import { useState } from "react";
import type { Coverage } from "../api/types";
import { bytes, counted, duration, percent, whole } from "../lib/numbers";
import type { Run, RunState } from "../run/Run";
import { Tail } from "../run/Tail";
import { AppliedPolicies } from "../team/Policies";
import { ToolButton } from "../ui/Button";
import { Modal } from "../ui/overlays";
import { type TableColumn, VirtualTable } from "../ui/VirtualTable";

const ENDLESS = ["End", "Remaining", "Covered"];

const COLUMNS: TableColumn<Coverage>[] = [
  { label: "Topic", isText: true, cell: (at) => at.topic },
  { label: "Partition", cell: (at) => at.partition },
  { label: "Start", title: "The first offset of the range", cell: (at) => at.start },
  { label: "End", title: "The offset after the range", cell: (at) => at.end },
  { label: "Read", title: "Records, matching or not", cell: (at) => whole(at.scanned) },
  { label: "Matched", cell: (at) => whole(at.matched) },
  {
    label: "Undecodable",
    title: "Among the records that had to be decoded",
    cell: (at) => whole(at.undecodable),
  },
  {
    label: "Untested",
    title: "Records to which the filter could not be applied",
    cell: (at) => whole(at.unanswered),
  },
  {
    label: "Remaining",
    title: "Offsets that Continue would read",
    cell: (at) => whole(at.remaining),
  },
  { label: "Covered", cell: (at) => <Share coverage={at} /> },
];

function Share({
  coverage: { covered, remaining, percent: ofLastRequest },
}: {
  coverage: Coverage;
}) {
  // With nothing remaining, only the server knows whether a part was lost.
  const text =
    remaining === 0 ? `${Math.floor(ofLastRequest)}%` : percent(covered, covered + remaining);
  return (
    <span className="share">
      {text}
      <span className="share-bar">
        <span style={{ width: text }} />
      </span>
    </span>
  );
}

/** What the search covered in each partition. */
export function ContextButton({ run, state }: { run: Run; state: RunState }) {
  const { progress, topics } = state;
  const live = run instanceof Tail;
  const [open, setOpen] = useState(false);
  const { partitions = [], scanned, matched, elapsed_ms } = progress;
  return (
    <>
      <ToolButton
        label="Context"
        icon={TableProperties}
        disabled={partitions.length === 0}
        onClick={() => setOpen(true)}
      />
      {open && (
        <Modal title="What the search covered" width={940} onClose={() => setOpen(false)}>
          <p className="muted">
            {counted(matched, "match", "matches")} in {counted(scanned, "record")} from{" "}
            {counted(partitions.length, "partition")}; {bytes(progress.bytes)} received in{" "}
            {duration(elapsed_ms)}.
          </p>
          <AppliedPolicies cluster={run.cluster} topics={topics} />
          <VirtualTable
            label="Coverage by partition"
            columns={COLUMNS.filter(({ label }) => !live || !ENDLESS.includes(label))}
            items={partitions}
          />
        </Modal>
      )}
    </>
  );
}
