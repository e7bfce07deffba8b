import { duration } from "../lib/numbers";

export type TimeStyle = "local" | "utc" | "unix";

export const LOCAL_ZONE = Intl.DateTimeFormat().resolvedOptions().timeZone;

const MINUTE = 60_000;
/** The end of the year 9999, after which a timestamp is shown as its number. */
const LAST_DATE = 253_402_214_400_000;

function minutesEast(millis: number, style: TimeStyle): number {
  return style === "local" ? -Math.round(new Date(millis).getTimezoneOffset()) : 0;
}

function offsetText(minutes: number): string {
  const two = (number: number) => String(Math.floor(number)).padStart(2, "0");
  const size = Math.abs(minutes);
  return `${minutes < 0 ? "-" : "+"}${two(size / 60)}:${two(size % 60)}`;
}

/** `2026-03-01 14:02:03.456`, which the Range menu reads back in the same zone. */
export function showTime(millis: number, style: TimeStyle): string {
  if (style === "unix" || millis < 0 || millis > LAST_DATE) return String(millis);
  const shifted = new Date(millis + minutesEast(millis, style) * MINUTE);
  return shifted.toISOString().slice(0, -1).replace("T", " ");
}

/** A time with its offset, which means the same in every zone. */
export function exactTime(millis: number, style: TimeStyle): string {
  const shown = showTime(millis, style);
  if (!shown.includes(":")) return shown;
  const minutes = minutesEast(millis, style);
  return shown + (minutes === 0 ? "Z" : offsetText(minutes));
}

/** A record's timestamp. Zero is a producer's mistake, not a moment in 1970. */
export function showTimestamp(millis: number | null, style: TimeStyle): string {
  if (millis === null) return "no timestamp";
  return millis === 0 ? "zero timestamp" : showTime(millis, style);
}

export function showAge(millis: number | null, now: number): string {
  if (!millis) return "";
  const age = now - millis;
  if (Math.abs(age) < 1000) return "just now";
  const text = duration(Math.trunc(Math.abs(age) / 1000) * 1000);
  return age > 0 ? `${text} ago` : `in ${text}`;
}

/** The zone in which times are shown, and typed unless a query names another. */
export function zoneOf(style: TimeStyle): string {
  return style === "utc" ? "UTC" : LOCAL_ZONE;
}

export function zoneLabel(style: TimeStyle): string {
  return style === "unix" ? "UNIX ms" : zoneOf(style);
}
