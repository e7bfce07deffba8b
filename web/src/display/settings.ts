import { create } from "zustand";
import { persist } from "zustand/middleware";
import { bytes } from "../lib/numbers";
import type { TimeStyle } from "./time";

export const FIELDS = [
  ["timestamp", "Timestamp"],
  ["age", "Age"],
  ["topic", "Topic"],
  ["partition", "Partition"],
  ["offset", "Offset"],
  ["headers", "Headers"],
  ["keySize", "Key size"],
  ["valueSize", "Value size"],
  ["recordSize", "Record size"],
  ["format", "Format"],
] as const;

export type FieldName = (typeof FIELDS)[number][0];
export type TextStyle = "pretty" | "sorted" | "raw";
export type SizeStyle = "pretty" | "integer";
export type RowOrder = "read" | `${"timestamp" | "offset"} ${"ascending" | "descending"}`;

/** How records are shown. None of it changes what a search finds. */
export interface Display {
  order: RowOrder;
  /** A longer key or value starts collapsed in the detail pane. */
  collapseBytes: number;
  keyStyle: TextStyle;
  valueStyle: TextStyle;
  time: TimeStyle;
  sizes: SizeStyle;
  fields: FieldName[];
}

const DEFAULTS: Display = {
  order: "read",
  collapseBytes: 100_000,
  keyStyle: "pretty",
  valueStyle: "pretty",
  time: "local",
  sizes: "pretty",
  fields: ["timestamp", "partition", "offset", "format"],
};

export const useDisplay = create<Display>()(persist(() => DEFAULTS, { name: "ksift.display" }));

export function resetDisplay() {
  useDisplay.setState(DEFAULTS);
}

export function showSize(size: number, style: SizeStyle): string {
  return style === "pretty" ? bytes(size) : String(size);
}
