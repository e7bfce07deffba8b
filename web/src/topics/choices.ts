import type { Schemas, TopicName } from "../api/types";
import { counted } from "../lib/numbers";
import { NO_SOURCE, type Source } from "../query/form";

/** One row of the sidebar: a way to choose topics. */
export interface Choice {
  kind: "topic" | "regex" | "group";
  name: string;
  note?: string;
  partitions?: number;
}

/** The pattern between slashes, of which the last may still be missing. */
export function regexIn(typed: string): string | undefined {
  return /^\/(.+?)\/?$/.exec(typed)?.[1];
}

/** Only a preview: the server's regex decides which topics a search reads. */
function previewOf(source: string): RegExp | undefined {
  try {
    return new RegExp(source);
  } catch {
    return undefined;
  }
}

function containing<T extends { name: string }>(items: T[], typed: string): T[] {
  const wanted = typed.toLowerCase();
  const found = items.filter(({ name }) => name.toLowerCase().includes(wanted));
  const isExact = ({ name }: T) => name === typed;
  return [...found.filter(isExact), ...found.filter((item) => !isExact(item))];
}

function topicChoice({ name, partitions }: TopicName): Choice {
  return { kind: "topic", name, partitions };
}

export function topicChoices(topics: TopicName[], typed: string): Choice[] {
  const own = topics.filter(({ internal }) => !internal);
  const regex = regexIn(typed);
  if (regex !== undefined) {
    const preview = previewOf(regex);
    const matching = own.filter(({ name }) => preview?.test(name));
    const note = preview && counted(matching.length, "topic");
    return [{ kind: "regex", name: regex, note }, ...matching.map(topicChoice)];
  }
  const found = containing(
    [...own, ...topics.filter(({ internal }) => internal)],
    typed === "/" ? "" : typed,
  );
  return found.map(topicChoice);
}

export function groupChoices(groups: Schemas["GroupList"]["groups"], typed: string): Choice[] {
  return containing(groups, typed).map(({ name, state }) => ({
    kind: "group",
    name,
    note: state.toLowerCase(),
  }));
}

export function sourceOf({ kind, name }: Choice): Source {
  const chosen = {
    topic: { topics: [name] },
    regex: { topic_regex: name },
    group: { group: name },
  };
  return { ...NO_SOURCE, ...chosen[kind] };
}

export function isChosen({ kind, name }: Choice, { topics, topic_regex, group }: Source): boolean {
  return kind === "topic"
    ? topics.includes(name)
    : name === (kind === "regex" ? topic_regex : group);
}
