import { Copy, Download, Repeat2, UnfoldVertical } from "lucide-react";
import { readBytes, readRecord } from "../api/routes";
import type { Part, PartName, Row } from "../api/types";
import { bytes } from "../lib/numbers";
import { save } from "../lib/save";
import { neighboursOf } from "../query/link";
import type { Run } from "../run/Run";
import { reproduce } from "../send/panels";
import { addressOf, openTab } from "../tabs/workspace";
import { useMay } from "../team/session";
import { IconButton } from "../ui/Button";
import { IconTrigger, Menu, MenuItem, MenuSeparator } from "../ui/overlays";
import { copy, toast } from "../ui/toast";
import { recordJson } from "./recordJson";

const PARTS = ["value", "key"] as const;

async function download(cluster: string, row: Row, part: PartName) {
  try {
    const address = URL.createObjectURL(await readBytes(cluster, row, part));
    save(address, `${row.topic}-${row.partition}-${row.offset}-${part}.bin`);
    setTimeout(() => URL.revokeObjectURL(address), 60_000);
  } catch (error) {
    toast(`Cannot download the ${part}: ${(error as Error).message}`);
  }
}

export function Actions({ run, row }: { run: Run; row: Row }) {
  const { cluster, query, form } = run;
  const parts: Part[] = [row.key, row.value, ...row.headers.map(({ value }) => value)];
  const whole = async () =>
    parts.some((part) => part.trimmed) ? readRecord(cluster, row, query) : row;
  const mayProduce = useMay("produce");
  const neighbours = () => neighboursOf(cluster, row, form);
  return (
    <div className="detail-actions push">
      <Menu trigger={<IconTrigger label="Copy" icon={Copy} />} align="end">
        {PARTS.map((name) => (
          <MenuItem
            key={name}
            label={`Copy ${name}${row[name].kind === "bytes" ? " as base64" : ""}`}
            isDisabled={row[name].kind === "null"}
            onAction={() =>
              copy(
                `the ${name}`,
                whole().then((row) => row[name].text),
              )
            }
          />
        ))}
        <MenuItem
          label="Copy record as JSON"
          onAction={() => copy("the record", whole().then(recordJson))}
        />
        <MenuSeparator />
        <MenuItem
          label="Copy link to record"
          onAction={() => copy("the link", addressOf(neighbours()))}
        />
      </Menu>
      <Menu trigger={<IconTrigger label="Download" icon={Download} />} align="end">
        {PARTS.map((name) => (
          <MenuItem
            key={name}
            label={`Download ${name} (${row[name].kind === "null" ? "null" : bytes(row[name].size)})`}
            isDisabled={row[name].kind === "null"}
            onAction={() => download(cluster, row, name)}
          />
        ))}
      </Menu>
      {mayProduce && (
        <IconButton label="Re-produce" icon={Repeat2} onClick={() => reproduce(run, [row])} />
      )}
      <IconButton
        label="Show neighbouring offsets"
        icon={UnfoldVertical}
        onClick={() => openTab(neighbours())}
      />
    </div>
  );
}
