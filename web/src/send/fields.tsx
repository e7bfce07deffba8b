// The fields that several panels have.
import type { ReactNode } from "react";
import { listTopics } from "../api/routes";
import { useClusters } from "../clusters/store";
import { useClusterFact } from "../lib/cache";
import { ComboField } from "../ui/ComboField";
import { SelectField } from "../ui/fields";
import { changePanel, type Destination, type Panel } from "./panels";

export const PARTITIONERS = [
  ["murmur2", "By key, as Java does"],
  ["crc32", "By key, CRC32 (librdkafka)"],
  ["fnv1a", "By key, FNV-1a (Sarama)"],
] as const;

export type Partitioner = (typeof PARTITIONERS)[number][0];

export function partitionerOf(choice: string): Partitioner | undefined {
  return PARTITIONERS.find(([name]) => name === choice)?.[0];
}

/** `undefined` if the topic is not listed. */
export function usePartitionCount({ cluster, topic }: Destination): number | undefined {
  const topics = useClusterFact(listTopics, cluster).value?.topics;
  return topics?.find(({ name }) => name === topic)?.partitions;
}

/** `children` stand in place of the topic. */
export function DestinationFields({ panel, children }: { panel: Panel; children?: ReactNode }) {
  const { id, to } = panel;
  const clusters = useClusters((state) => state.clusters) ?? [];
  const topics = useClusterFact(listTopics, to.cluster).value?.topics ?? [];
  return (
    <div className="destination">
      <SelectField
        label="To cluster"
        choices={clusters.map(({ name }) => [name, name])}
        value={to.cluster}
        onChange={(cluster) => changePanel(id, { to: { ...to, cluster } })}
      />
      {children || (
        <ComboField
          label="To topic"
          placeholder="Choose a topic"
          options={topics.filter(({ internal }) => !internal)}
          value={to.topic}
          onChange={(topic) => changePanel(id, { to: { ...to, topic: topic.trim() } })}
        />
      )}
    </div>
  );
}

/** Gives the props that tie a control to one member of `values`. */
export function binder<T>(values: T, onChange: (values: T) => void) {
  return <Name extends keyof T>(name: Name) => ({
    value: values[name],
    onChange: (value: T[Name]) => onChange({ ...values, [name]: value }),
  });
}
