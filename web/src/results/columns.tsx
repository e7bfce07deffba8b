import type { CSSProperties, ReactNode } from "react";
import type { Row } from "../api/types";
import { type Display, type FieldName, showSize } from "../display/settings";
import { showAge, showTime, showTimestamp, zoneLabel } from "../display/time";
import { JSON_NUMBER } from "../lib/numbers";
import { Marked } from "../ui/Marked";
import { Badge } from "../ui/messages";
import { PartPreview } from "./PartPreview";
import { formatLabel, pairs } from "./row";
import { CELL } from "./sorting";

export interface Column {
  id: string;
  label: string;
  /** In full, where the label is short. */
  name?: string;
  className?: string;
  style: CSSProperties;
  cell: (row: Row, now: number) => ReactNode;
}

/** What the rows need, in characters. It is a string, so that equal widths keep the same columns. */
export type Widths = string;

const SAMPLE = 100;
const CHARACTER_PX = 7.2;
const PADDING_PX = 14;
const DATE_LENGTH = "2026-03-01 ".length;
const MAX_HEADERS_SHOWN = 8;

/** Measures the rows at both ends, which hold the largest and smallest offsets and times. */
export function measure(rows: readonly Row[], { time }: Display): Widths {
  const sample = [...rows.slice(0, SAMPLE), ...rows.slice(-SAMPLE)];
  const widest = (text: (row: Row) => string | null | undefined) =>
    Math.max(0, ...sample.map((row) => text(row)?.length ?? 0));
  const today = showTime(Date.now(), time).slice(0, DATE_LENGTH);
  const cells = sample[0]?.cells?.map((_, at) => ({
    width: widest((row) => row.cells?.[at]),
    numeric: sample.every((row) => JSON_NUMBER.test(row.cells?.[at] ?? "0")),
  }));
  return JSON.stringify({
    topic: widest((row) => row.topic),
    partition: widest((row) => String(row.partition)),
    offset: widest((row) => row.offset),
    key: widest(({ key }) => (key.kind === "bytes" ? key.text.padEnd(24) : key.text)),
    format: widest((row) => formatLabel(row.value)),
    today: sample.every((row) => showTimestamp(row.timestamp, time).startsWith(today)) ? today : "",
    cells: cells ?? [],
  } satisfies Measured);
}

interface Measured extends Record<"topic" | "partition" | "offset" | "key" | "format", number> {
  /** Today's date, if all of the sample is from today. It is then left out. */
  today: string;
  cells: { width: number; numeric: boolean }[];
}

function fixed(characters: number, least: number, most = characters): CSSProperties {
  const width = Math.ceil(Math.max(least, Math.min(characters, most)) * CHARACTER_PX) + PADDING_PX;
  return { flex: "none", width };
}

interface Inputs {
  widths: Widths;
  display: Display;
  /** The labels of the projection. */
  labels: string[];
  manyTopics: boolean;
  finding: RegExp | undefined;
}

export function columnsOf({ widths, display, labels, manyTopics, finding }: Inputs): Column[] {
  const measured: Measured = JSON.parse(widths);
  const { today } = measured;
  const { time, sizes, fields } = display;
  const size = (id: FieldName, label: string, of: (row: Row) => number): Column => ({
    id,
    label,
    className: "muted number",
    style: fixed(10, 10),
    cell: (row) => (of(row) < 0 ? "null" : showSize(of(row), sizes)),
  });
  const optional = (column: Column, needed = false) =>
    needed || fields.includes(column.id as FieldName) ? [column] : [];

  const zone = zoneLabel(time).replace(/.*\//, "").replaceAll("_", " ");
  const timestamp: Column = {
    id: "timestamp",
    label: `Time (${zone})`,
    name: `Time (${zoneLabel(time)})`,
    className: "muted",
    style: fixed(time === "unix" ? 14 : today ? 12 : 23, zone.length + 7),
    cell: ({ timestamp, timestamp_text }) => {
      const text = timestamp_text ?? showTimestamp(timestamp, time);
      if (!timestamp) return <span className="absent">{text}</span>;
      return time !== "unix" && today && text.startsWith(today) ? text.slice(DATE_LENGTH) : text;
    },
  };
  const projected = labels.map((label, at): Column => {
    const { width = 0, numeric = false } = measured.cells[at] ?? {};
    return {
      id: CELL + at,
      label: label.replace(/^value\./, ""),
      name: label,
      className: numeric ? "number" : undefined,
      style: fixed(width, Math.min(label.replace(/^value\./, "").length + 2, 24), 40),
      cell: ({ cells, cells_error }) =>
        cells?.[at]?.slice(0, 200) ?? (
          <span className="absent" title={cells_error}>
            {cells_error ? "error" : "null"}
          </span>
        ),
    };
  });
  return [
    ...optional(timestamp),
    ...optional({
      id: "age",
      label: "Age",
      className: "muted number",
      style: fixed(11, 11),
      cell: (row, now) => showAge(row.timestamp, now),
    }),
    ...optional(
      {
        id: "topic",
        label: "Topic",
        style: fixed(measured.topic, 7, 28),
        cell: (row) => row.topic,
      },
      manyTopics,
    ),
    ...optional({
      id: "partition",
      label: "P",
      name: "Partition",
      className: "muted number place",
      style: fixed(measured.partition, 3),
      cell: (row) => row.partition,
    }),
    ...optional({
      id: "offset",
      label: "Offset",
      className: "muted number place",
      style: fixed(measured.offset, 7),
      cell: (row) => row.offset,
    }),
    {
      id: "key",
      label: "Key",
      style: fixed(measured.key, 6, 28),
      cell: (row) => <PartPreview part={row.key} finding={finding} />,
    },
    ...projected,
    {
      id: "value",
      label: "Value",
      style: { flex: "3 0 auto", width: 140 },
      cell: (row) => (
        <>
          {row.transaction && <Badge tone="warning">{row.transaction}</Badge>}
          {row.late && <Badge>late</Badge>}
          <PartPreview part={row.value} finding={finding} />
        </>
      ),
    },
    ...optional({
      id: "headers",
      label: "Headers",
      style: { flex: "1 0 auto", width: 160 },
      cell: (row) => <Headers row={row} finding={finding} />,
    }),
    ...optional(size("keySize", "Key size", (row) => row.key.size)),
    ...optional(size("valueSize", "Value size", (row) => row.value.size)),
    ...optional(size("recordSize", "Size", (row) => row.size)),
    ...optional({
      id: "format",
      label: "Format",
      className: "format",
      style: fixed(measured.format + 1, 8),
      cell: (row) => <Badge>{formatLabel(row.value)}</Badge>,
    }),
  ];
}

function Headers({ row, finding }: { row: Row; finding: RegExp | undefined }) {
  return row.headers.slice(0, MAX_HEADERS_SHOWN).map(({ name, marks, value }, at) => (
    // biome-ignore lint/suspicious/noArrayIndexKey: names may repeat, and the order is fixed
    <span key={at} className="header">
      <span className="muted">
        <Marked text={name} end={Math.min(name.length, 100)} marks={pairs(marks)} />=
      </span>
      <PartPreview part={value} finding={finding} />
    </span>
  ));
}
