import { useId, useState } from "react";
import type { RequestOf } from "../../api/streams";
import { shownZone } from "../../tabs/Tab";
import { LinkButton } from "../../ui/Button";
import { Check, SelectField, TextField } from "../../ui/fields";
import { binder, PARTITIONERS, partitionerOf, usePartitionCount } from "../fields";
import type { Destination, Originals } from "../panels";
import { readCount, span } from "../words";
import { VariablesPad } from "./VariablesPad";

/** A day. */
const MAX_DELAY_MS = 86_400_000;

/** How records are sent, as it is being typed. */
export interface Options {
  /** A partitioner, a number, or `original`. */
  partition: string;
  timestamp: string;
  keepTimestamp: boolean;
  copies: string;
  delay: string;
  substitute: boolean;
}

export function firstOptions(isNew: boolean): Options {
  const partition = isNew ? "murmur2" : "original";
  return {
    partition,
    timestamp: "",
    keepTimestamp: false,
    copies: "1",
    delay: "0",
    substitute: isNew,
  };
}

export function countsOf({ copies, delay }: Options) {
  const delay_ms = readCount(delay || "0", 0);
  return {
    copies: readCount(copies, 1),
    delay_ms: delay_ms !== undefined && delay_ms <= MAX_DELAY_MS ? delay_ms : undefined,
  };
}

/** All but the counts, which a check can do without. */
export function settingsOf(options: Options): Partial<RequestOf<"produce">> {
  const { partition, timestamp, keepTimestamp, substitute } = options;
  const times = keepTimestamp ? { keep_timestamp: true } : { timestamp: timestamp.trim() };
  return { partitioner: partitionerOf(partition), substitute, zone: shownZone(), ...times };
}

export function partitionOf({ partition }: Options, original: number | undefined) {
  if (partitionerOf(partition)) return undefined;
  return partition === "original" ? original : Number(partition);
}

interface Props {
  to: Destination;
  originals: Originals | undefined;
  options: Options;
  timestampError: string | undefined;
  onChange: (options: Options) => void;
}

export function OptionFields({ to, originals, options, timestampError, onChange }: Props) {
  const [hasPad, setHasPad] = useState(false);
  const delays = useId();
  const bind = binder(options, onChange);
  const numbers = Array.from({ length: usePartitionCount(to) ?? 0 }, (_, at) => String(at));
  const [first, second] = originals?.places ?? [];
  const asOriginal = second ? "As each original" : `As the original: ${first?.partition}`;
  const { copies, delay_ms } = countsOf(options);
  return (
    <div className="part">
      <div className="pair">
        <SelectField
          label="Partition"
          choices={[
            ...(first ? [["original", asOriginal] as const] : []),
            ...PARTITIONERS,
            ...numbers.map((number) => [number, number] as const),
          ]}
          {...bind("partition")}
        />
        <TextField
          label="Timestamp"
          placeholder={options.keepTimestamp ? "The original's" : "Now, or a date-time"}
          disabled={options.keepTimestamp}
          error={timestampError}
          {...bind("timestamp")}
        />
        <TextField
          label="Copies"
          inputMode="numeric"
          error={copies ? undefined : "A whole number from 1 up."}
          {...bind("copies")}
        />
        <TextField
          label="Delay between, in ms"
          inputMode="numeric"
          list={delays}
          disabled={copies === 1 && !second}
          hint={delay_ms && delay_ms >= 1000 ? span(delay_ms) : undefined}
          error={delay_ms === undefined ? "Whole milliseconds, up to a day." : undefined}
          {...bind("delay")}
        />
      </div>
      <datalist id={delays}>
        {[0, 10, 100, 1000, 10_000, 60_000].map((delay) => (
          <option key={delay} value={delay} />
        ))}
      </datalist>
      <div className="inline">
        <Check checked={options.substitute} onChange={bind("substitute").onChange}>
          Fill in variables, such as <code>$&#123;counter&#125;</code>
        </Check>
        <LinkButton onClick={() => setHasPad(true)}>Examples</LinkButton>
      </div>
      {first && (
        <Check checked={options.keepTimestamp} onChange={bind("keepTimestamp").onChange}>
          Keep the original timestamp
        </Check>
      )}
      {hasPad && <VariablesPad onClose={() => setHasPad(false)} />}
    </div>
  );
}
