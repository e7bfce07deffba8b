const grouped = new Intl.NumberFormat("en-US");

/** 1,234,567 */
export function whole(count: number | bigint): string {
  return grouped.format(count);
}

/** 1 match, 2 matches */
export function counted(count: number, one: string, many = `${one}s`): string {
  return `${whole(count)} ${count === 1 ? one : many}`;
}

function scaled(amount: number, units: readonly string[]): string {
  let [value, unit] = [amount, 0];
  while (value >= 999.5 && unit < units.length - 1) [value, unit] = [value / 1000, unit + 1];
  return `${Number(value.toFixed(value < 99.95 ? 1 : 0))} ${units[unit]}`;
}

/** 9,999, then 48.2 K */
export function brief(count: number): string {
  return count < 10_000 ? whole(count) : scaled(count, ["", "K", "M", "B", "T"]);
}

/** 341 B, 4.1 GB */
export function bytes(size: number): string {
  return scaled(size, ["B", "KB", "MB", "GB", "TB"]);
}

/** Rounded down, so that only a finished search shows 100%. */
export function percent(part: number, total: number): string {
  return `${total === 0 ? 100 : Math.floor((part / total) * 100)}%`;
}

/** 12 s, 5 min, 3 h, 40 d */
export function duration(millis: number): string {
  const seconds = millis / 1000;
  if (seconds < 1) return `${Math.round(millis)} ms`;
  if (seconds < 10) return `${Number(seconds.toFixed(1))} s`;
  if (seconds < 60) return `${Math.floor(seconds)} s`;
  if (seconds < 3600) return `${Math.floor(seconds / 60)} min`;
  if (seconds < 48 * 3600) return `${Math.floor(seconds / 3600)} h`;
  return `${whole(Math.floor(seconds / 86_400))} d`;
}

export const JSON_NUMBER = /^-?\d+(\.\d+)?([eE][+-]?\d+)?$/;

export function compareText(a: string, b: string): number {
  return a < b ? -1 : a > b ? 1 : 0;
}

/** Compares whole numbers from 0 up, which may be too large for a double, by their digits. */
export function compareDigits(a: string, b: string): number {
  return a.length - b.length || compareText(a, b);
}
