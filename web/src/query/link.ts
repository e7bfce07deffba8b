import type { Place } from "../api/types";
import { BLANK, type Form, MAX_ROWS } from "./form";

/** All that an address holds. */
export interface Link {
  /** Empty for the first cluster. */
  cluster: string;
  form: Form;
  live?: boolean;
  /** Selected once it arrives. */
  record?: Place;
}

const NAMES = Object.keys(BLANK) as (keyof Form)[];
const NEIGHBOURS = 10n;

/** The query part of an address, with only what differs from a new search. */
export function writeLink({ cluster, form, live, record }: Link, shownZone: string): string {
  const parameters = new URLSearchParams({ cluster });
  // Whoever opens the link may be in another zone.
  const namesClockTime = /[:-]/.test(form.from + form.to);
  const pinned = { ...form, zone: form.zone || (namesClockTime ? shownZone : "") };
  for (const name of NAMES) {
    const text = String(pinned[name]);
    if (text !== String(BLANK[name])) parameters.set(name, text);
  }
  if (live) parameters.set("live", "true");
  if (record) parameters.set("record", `${record.topic}:${record.partition}:${record.offset}`);
  return `?${parameters.toString().replaceAll("%2C", ",").replaceAll("%3A", ":")}`;
}

/** A misspelt choice is kept for the server to refuse, since dropping it would change the search. */
export function readLink(search: string, shownZone: string): Link {
  const parameters = new URLSearchParams(search);
  const given = NAMES.flatMap((name) => {
    const text = parameters.get(name);
    return text === null ? [] : [[name, readValue(text, BLANK[name])]];
  });
  const form: Form = { ...BLANK, ...Object.fromEntries(given) };
  form.limit = Math.min(form.limit || BLANK.limit, MAX_ROWS);
  if (form.zone === shownZone) form.zone = "";
  const [, topic, partition, offset] =
    /^(.+):(\d+):(\d+)$/.exec(parameters.get("record") ?? "") ?? [];
  return {
    cluster: parameters.get("cluster") ?? "",
    form,
    live: parameters.get("live") === "true",
    record: topic && offset ? { topic, partition: Number(partition), offset } : undefined,
  };
}

function readValue(text: string, blank: Form[keyof Form]): unknown {
  if (Array.isArray(blank)) return text.split(",").filter(Boolean);
  if (typeof blank === "number") return /^\d+$/.test(text) ? Number(text) : blank;
  return typeof blank === "boolean" ? text === "true" : text;
}

/** The records on either side of one, unfiltered, decoded as in `form`. */
export function neighboursOf(cluster: string, record: Place, form: Form): Link {
  const offset = BigInt(record.offset);
  const { key_format, value_format, header_format, isolation, select, trim } = form;
  return {
    cluster,
    record,
    form: {
      ...BLANK,
      ...{ key_format, value_format, header_format, isolation, select, trim },
      topics: [record.topic],
      partitions: String(record.partition),
      offsets: `${offset > NEIGHBOURS ? offset - NEIGHBOURS : 0}..${offset + NEIGHBOURS}`,
      order: "oldest",
    },
  };
}
