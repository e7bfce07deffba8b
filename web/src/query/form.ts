import type { Query } from "../api/types";

type Choice<Name extends keyof Query> = NonNullable<Query[Name]>;

/** A search as it is being typed. Its names are the API's, so an error's `field` finds its input. */
export interface Form {
  topics: string[];
  topic_regex: string;
  group: string;
  partitions: string;
  from: string;
  to: string;
  duration: string;
  late: string;
  /** Empty for the zone in which times are shown. */
  zone: string;
  offsets: string;
  order: Choice<"order">;
  recent: boolean;
  isolation: Choice<"isolation">;
  text: string;
  /** Whether `text` is a regular expression. */
  regex: boolean;
  ignore_case: boolean;
  parts: Choice<"parts">;
  key: string;
  partitioner: Choice<"partitioner"> | "";
  filter: string;
  select: string;
  poison: Choice<"poison">;
  key_format: string;
  value_format: string;
  header_format: string;
  /** The page size, and the most rows that a live table keeps. */
  limit: number;
  trim: number;
  /** A search continues by itself up to this many matches; 0 for a single page. */
  result_limit: number;
  /** 0 for none. */
  scan_limit: number;
}

/** The three conditions that the query bar edits. */
export type Mode = "text" | "filter" | "key";

export const MODES = [
  ["text", "Text"],
  ["filter", "kJQ"],
  ["key", "Key"],
] as const;

export const MAX_ROWS = 200_000;

export const BLANK: Form = {
  topics: [],
  topic_regex: "",
  group: "",
  partitions: "",
  from: "",
  to: "",
  duration: "",
  late: "",
  zone: "",
  offsets: "",
  order: "newest",
  recent: false,
  isolation: "committed",
  text: "",
  regex: false,
  ignore_case: false,
  parts: ["key", "value", "headers"],
  key: "",
  partitioner: "",
  filter: "",
  select: "",
  poison: "retain",
  key_format: "auto",
  value_format: "auto",
  header_format: "auto",
  limit: 1000,
  trim: 500_000,
  result_limit: 0,
  scan_limit: 0,
};

export type Source = Pick<Form, "topics" | "topic_regex" | "group">;

export const NO_SOURCE: Source = { topics: [], topic_regex: "", group: "" };

export const NO_RANGE = { from: "", to: "", duration: "", late: "", offsets: "", recent: false };

export function hasSource({ topics, topic_regex, group }: Source): boolean {
  return topics.length > 0 || topic_regex !== "" || group !== "";
}

export function sourceLabel({ topics, topic_regex, group }: Source): string {
  if (topic_regex) return `/${topic_regex}/`;
  if (group) return `group ${group}`;
  return topics.length > 3 ? `${topics[0]} and ${topics.length - 1} more` : topics.join(", ");
}

export function hasCondition(form: Form): boolean {
  return MODES.some(([mode]) => form[mode] !== "") || form.poison !== "retain";
}

export function firstMode(form: Form): Mode | undefined {
  return MODES.find(([mode]) => form[mode] !== "")?.[0];
}

export function isChanged(form: Form, names: readonly (keyof Form)[]): boolean {
  return names.some((name) => String(form[name]) !== String(BLANK[name]));
}

/** Which records to read, and how to decode them. */
export function readingOf(form: Form): Query {
  const { topics, topic_regex, group, key_format, value_format, header_format } = form;
  return withoutBlanks({ topics, topic_regex, group, key_format, value_format, header_format });
}

/** A live stream starts now and has no end, so it leaves out the range and the order. */
export function toQuery(form: Form, shownZone: string, live: boolean): Query {
  const { from, to, duration, late, offsets, order, recent, text, key } = form;
  return withoutBlanks({
    ...readingOf(form),
    ...(!live && { from, to, duration, late, offsets, order, recent }),
    ...(text && {
      [form.regex ? "regex" : "text"]: text,
      ignore_case: form.ignore_case,
      parts: form.parts,
    }),
    ...(key && { key, partitioner: form.partitioner || undefined }),
    partitions: form.partitions.trim(),
    zone: form.zone.trim() || shownZone,
    isolation: form.isolation,
    filter: form.filter.trim() && form.filter,
    select: form.select.trim() && form.select,
    poison: form.poison,
  });
}

function withoutBlanks(query: Query): Query {
  const isGiven = (value: unknown) => (Array.isArray(value) ? value.length > 0 : Boolean(value));
  return Object.fromEntries(Object.entries(query).filter(([, value]) => isGiven(value)));
}
