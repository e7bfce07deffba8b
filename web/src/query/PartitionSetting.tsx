import { RefreshCw } from "lucide-react";
import { useCallback } from "react";
import { describeTopics } from "../api/routes";
import type { TopicDetail } from "../api/types";
import { refresh, useGeneration } from "../lib/cache";
import { counted, whole } from "../lib/numbers";
import { useAsync } from "../lib/useAsync";
import { useTabState } from "../tabs/Tab";
import { Button } from "../ui/Button";
import { Check, TextField } from "../ui/fields";
import { Badge, Spinner } from "../ui/messages";
import { type TableColumn, VirtualTable } from "../ui/VirtualTable";
import { listsPartition, togglePartition } from "./partitions";
import { Setting } from "./Setting";
import { useForm } from "./useErrors";

/** The most that one request may describe. */
const MAX_TOPICS = 200;

type Partition = TopicDetail["partitions"][number] & { topic: string };

export function PartitionSetting() {
  const { form, bind } = useForm();
  return (
    <Setting name="Partitions" value={form.partitions || "All"} fields={["partitions"]} width={560}>
      {() => (
        <>
          <TextField
            label="Partitions"
            placeholder="All, or a list such as 0,2,5-7"
            {...bind("partitions")}
          />
          <PartitionTable />
        </>
      )}
    </Setting>
  );
}

function PartitionTable() {
  const { tab, form } = useForm();
  const cluster = useTabState((state) => state.cluster);
  const generation = useGeneration();
  // A regex or a group names its topics only once it has run.
  const names = form.topics.length > 0 ? form.topics : tab.state.run?.store.getState().topics;
  const { value, error } = useAsync(
    // biome-ignore lint/correctness/useExhaustiveDependencies: a new generation loads again
    useCallback(
      (signal: AbortSignal) => describeTopics(cluster, names?.slice(0, MAX_TOPICS) ?? [], signal),
      [cluster, names, generation],
    ),
  );
  if (!names?.length) return <p className="field-hint">Choose a topic to see its partitions.</p>;

  const partitions = value?.topics.flatMap(({ name, partitions }) =>
    partitions.map((partition) => ({ ...partition, topic: name })),
  );
  const columns: TableColumn<Partition>[] = [
    {
      label: "Partition",
      isText: true,
      cell: ({ partition }) => (
        <Check
          checked={listsPartition(form.partitions, partition)}
          onChange={() => tab.edit({ partitions: togglePartition(form.partitions, partition) })}
        >
          {partition}
        </Check>
      ),
    },
    ...(names.length > 1
      ? [{ label: "Topic", isText: true, cell: (at: Partition) => at.topic }]
      : []),
    { label: "Leader", cell: ({ leader }) => leader ?? "none" },
    { label: "Replicas", cell: ({ replicas }) => replicas },
    { label: "First offset", cell: ({ start }) => start },
    { label: "Next offset", cell: ({ end }) => end },
    { label: "Offsets", cell: offsetCount },
  ];
  return (
    <>
      {partitions && (
        <VirtualTable label="Partitions and offsets" columns={columns} items={partitions} />
      )}
      <div className="inline">
        {error && <p className="field-error">{error.message}</p>}
        {!error && !partitions && <Spinner />}
        {partitions && (
          <p className="field-hint">
            {counted(partitions.length, "partition")}
            {names.length > MAX_TOPICS && ` of the first ${MAX_TOPICS} topics`}
          </p>
        )}
        <Button look="quiet" icon={RefreshCw} onClick={refresh}>
          Refresh
        </Button>
      </div>
    </>
  );
}

function offsetCount({ start, end, error }: Partition) {
  if (start && end) return whole(BigInt(end) - BigInt(start));
  return (
    <Badge tone="danger" title={error}>
      unreadable
    </Badge>
  );
}
