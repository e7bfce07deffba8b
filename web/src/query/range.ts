import { type Form, NO_RANGE } from "./form";

export const RANGE_FIELDS = [
  "from",
  "to",
  "duration",
  "late",
  "offsets",
  "recent",
  "zone",
] as const;

interface Preset {
  label: string;
  range: Partial<Form>;
  needsGroup?: boolean;
}

export const PRESETS: Preset[] = [
  { label: "Everything", range: {} },
  { label: "Recent", range: { recent: true } },
  { label: "Last minute", range: { from: "1m" } },
  { label: "Last 15 minutes", range: { from: "15m" } },
  { label: "Last hour", range: { from: "1h" } },
  { label: "Last 24 hours", range: { from: "24h" } },
  { label: "Last 7 days", range: { from: "7d" } },
  { label: "From earliest", range: { from: "earliest", order: "oldest" } },
  { label: "Not yet consumed", range: { from: "committed", order: "oldest" }, needsGroup: true },
];

export function presetOf(form: Form): Preset | undefined {
  const names = Object.keys(NO_RANGE) as (keyof typeof NO_RANGE)[];
  return PRESETS.find(({ range }) =>
    names.every((name) => form[name] === (range[name] ?? NO_RANGE[name])),
  );
}

export function rangeLabel(form: Form): string {
  const { from, duration, offsets, recent } = form;
  const day = /^\d{4}-\d\d-\d\d /.exec(from)?.[0];
  const to = day && form.to.startsWith(day) ? form.to.slice(day.length) : form.to;
  const isAgo = /^\d+ ?[smhdw]$/.test(from);
  const start = isAgo ? `${from} ago` : from;
  if (isAgo && !to && !duration && !offsets && !recent && !presetOf(form)) return `Last ${from}`;
  const words = [
    recent && "recent",
    from && to ? `${start} to ${to}` : (from && `from ${start}`) || (to && `before ${to}`),
    duration && `for ${duration}`,
    offsets && `offsets ${offsets}`,
  ];
  return presetOf(form)?.label ?? (words.filter(Boolean).join(", ") || "Everything");
}
