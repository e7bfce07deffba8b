import type { SendReport } from "../api/types";
import { counted, whole } from "../lib/numbers";
import type { Destination } from "./panels";

const RANGES_SHOWN = 12;

/** How many records met each fate. */
export function tally({ acknowledged, refused, unknown, total }: SendReport): string {
  const unsent = (total ?? 0) - acknowledged - refused - unknown;
  const counts = [
    `${counted(acknowledged, "record")} acknowledged`,
    refused > 0 && `${whole(refused)} refused`,
    unknown > 0 && `${whole(unknown)} of unknown outcome`,
    unsent > 0 && `${whole(unsent)} not sent`,
  ];
  return counts.filter(Boolean).join(", ");
}

/** `3, 7–12` */
export function rangesText(ranges: number[][]): string {
  const shown = ranges
    .slice(0, RANGES_SHOWN)
    .map(([first, last]) => (first === last ? first : `${first}–${last}`));
  const hidden = ranges.length - RANGES_SHOWN;
  return shown.join(", ") + (hidden > 0 ? ` and ${counted(hidden, "more range")}` : "");
}

/** A send names its count, its topic and its cluster, and its time if that is set. */
export function sendLabel(verb: string, what: string, to: Destination, millis = 0): string {
  const where = `to ${to.topic || "a topic"} on ${to.cluster}`;
  return `${verb} ${what} ${where}${millis > 0 ? `, in ${span(millis)}` : ""}`;
}

/** `2 h 5 min`: the time that a send with a delay takes. */
export function span(millis: number): string {
  if (millis < 60_000) return `${Number((millis / 1000).toFixed(2))} s`;
  const seconds = Math.round(millis / 1000);
  const [large, small, units] =
    seconds < 3600
      ? [seconds / 60, seconds % 60, ["min", "s"]]
      : [seconds / 3600, (seconds % 3600) / 60, ["h", "min"]];
  const rest = small >= 1 ? ` ${Math.floor(small)} ${units[1]}` : "";
  return `${whole(Math.floor(large))} ${units[0]}${rest}`;
}

/** A whole number from `least` up, as people type it; otherwise `undefined`. */
export function readCount(text: string, least: number): number | undefined {
  const isPlain = /^(\d{1,15}|\d{1,3}([, _]\d{3}){1,4})$/.test(text.trim());
  const count = Number(text.replace(/[, _]/g, ""));
  return isPlain && count >= least ? count : undefined;
}
