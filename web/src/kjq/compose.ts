import type { Step } from "../json/lines";
import { tokensOf } from "./tokens";

/** A path as kJQ spells it, from a root such as `.value`. */
export function pathText(root: string, steps: readonly Step[]): string {
  const spell = (step: Step) => {
    if (typeof step === "number") return `[${step}]`;
    return `.${/^[A-Za-z_]\w*$/.test(step) ? step : JSON.stringify(step)}`;
  };
  return root + steps.map(spell).join("");
}

/** A filter that holds where both do. */
export function andAlso(filter: string, test: string): string {
  const first = filter.trim();
  if (first === "" || first === test) return test;
  const hasOr = tokensOf(first).some(({ start, end }) => first.slice(start, end) === "or");
  return `${hasOr ? `(${first})` : first} and ${test}`;
}

export function withColumn(select: string, path: string): string {
  const columns = select.split(",").map((column) => column.trim());
  if (columns.includes(path)) return select;
  return select.trim() ? `${select.trim()}, ${path}` : path;
}
