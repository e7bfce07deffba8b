import { Ban, CircleAlert } from "lucide-react";
import { useCallback, useState } from "react";
import { readBytes } from "../api/routes";
import type { PartName, Row } from "../api/types";
import { counted } from "../lib/numbers";
import { useAsync } from "../lib/useAsync";
import { hex, printable } from "../results/row";
import { Button } from "../ui/Button";
import { Segmented } from "../ui/fields";
import { Blank, Message } from "../ui/messages";
import { useVirtual } from "../ui/useVirtual";

const LINE_HEIGHT = 20;
/** The width that sixteen bytes a line need. */
const WIDE_PX = 580;

export const PARTS = [
  ["value", "Value"],
  ["key", "Key"],
] as const;

interface Props {
  cluster: string;
  row: Row;
}

/** The key or value exactly as Kafka stores it. */
export function BytesPanel({ cluster, row }: Props) {
  const [name, setName] = useState<PartName>("value");
  const { size } = row[name];
  return (
    <>
      <div className="detail-tools">
        <Segmented label="Bytes of" choices={PARTS} value={name} onChange={setName} />
        {size >= 0 && <span className="muted push">{counted(size, "byte")}</span>}
      </div>
      {size > 0 ? (
        <HexView cluster={cluster} row={row} name={name} />
      ) : (
        <Blank icon={Ban} title={`The ${name} is ${size < 0 ? "null" : "empty"}`} />
      )}
    </>
  );
}

export function HexView({ cluster, row, name }: Props & { name: PartName }) {
  const { value, error, retry } = useAsync(
    useCallback(
      async (signal: AbortSignal) =>
        new Uint8Array(await (await readBytes(cluster, row, name, signal)).arrayBuffer()),
      [cluster, row, name],
    ),
  );
  if (value) return <HexLines bytes={value} />;
  return error ? (
    <LoadFailure what="bytes" error={error} retry={retry} />
  ) : (
    <Blank title="Reading the bytes" />
  );
}

export function LoadFailure({
  what,
  error,
  retry,
}: {
  what: string;
  error: Error;
  retry: () => void;
}) {
  return (
    <Blank
      failed
      icon={CircleAlert}
      title={`The ${what} cannot be read`}
      actions={<Button onClick={retry}>Retry</Button>}
    >
      <p>
        <Message text={error.message} />
      </p>
    </Blank>
  );
}

function HexLines({ bytes }: { bytes: Uint8Array }) {
  const [perLine, setPerLine] = useState(8);
  const virtual = useVirtual(Math.ceil(bytes.length / perLine), LINE_HEIGHT);
  const fitting = virtual.width >= WIDE_PX ? 16 : 8;
  if (fitting !== perLine) setPerLine(fitting);
  const digits = Math.max(4, bytes.length.toString(16).length);
  return (
    <section
      ref={virtual.ref}
      className="virtual lines hex"
      aria-label="Hex dump"
      // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
      tabIndex={0}
      data-focus="detail"
    >
      <div className="virtual-extent" style={virtual.extent}>
        <div style={virtual.window}>
          {virtual.indexes.map((at) => {
            const line = bytes.subarray(at * perLine, (at + 1) * perLine);
            return (
              <div key={at} className="line">
                <span className="muted">{(at * perLine).toString(16).padStart(digits, "0")}</span>
                <span>{hex(line).padEnd(3 * perLine - 1)}</span>
                <span className="syntax-text">{printable(line)}</span>
              </div>
            );
          })}
        </div>
      </div>
    </section>
  );
}
