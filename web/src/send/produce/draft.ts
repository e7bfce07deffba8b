// A record as it is being typed, and what is sent for it.
import type { Content, Encoding, Schemas, Template } from "../../api/types";

export interface Typed {
  /** It is kept while the part is null, so that unticking the box brings it back. */
  text: string;
  isNull: boolean;
  /** Absent until one is chosen. */
  encoding?: Encoding;
}

export interface Header {
  /** Negative for a new one; otherwise its place among the headers that the draft began with. */
  id: number;
  name: string;
  value: Typed;
}

export interface Draft {
  key: Typed;
  value: Typed;
  headers: Header[];
}

export const BLANK_DRAFT: Draft = {
  key: { text: "", isNull: true },
  value: { text: "", isNull: false },
  headers: [],
};

let lastId = 0;

export function newHeader(): Header {
  return { id: --lastId, name: "", value: BLANK_DRAFT.value };
}

function typedOf({ text, encoding }: Content): Typed {
  const isChosen = encoding?.format !== "auto" || encoding.subject !== undefined;
  return { text: text ?? "", isNull: text === null, encoding: isChosen ? encoding : undefined };
}

export function draftOf({ key, value, headers }: Template): Draft {
  return {
    key: typedOf(key),
    value: typedOf(value),
    headers: headers.map(({ name, value }, id) => ({ id, name, value: typedOf(value) })),
  };
}

function contentOf({ text, isNull, encoding }: Typed): Content {
  return isNull ? { text: null } : { text, encoding };
}

/** A row that was added and left alone is no header. */
function isTouched({ id, name, value }: Header): boolean {
  return id >= 0 || name !== "" || value.text !== "" || value.isNull;
}

export function templateOf({ key, value, headers }: Draft): Template {
  return {
    key: contentOf(key),
    value: contentOf(value),
    headers: headers
      .filter(isTouched)
      .map(({ name, value }) => ({ name, value: contentOf(value) })),
  };
}

export function isEdited(typed: Typed, original: Typed | undefined): boolean {
  if (!original || typed.isNull !== original.isNull) return true;
  const isSame =
    typed.text === original.text &&
    JSON.stringify(typed.encoding) === JSON.stringify(original.encoding);
  return !typed.isNull && !isSame;
}

/** Only what differs from `original`, so that the rest is sent as its original bytes. */
export function changesOf(draft: Draft, original: Draft | undefined): Schemas["NewRecord"] {
  const change = (typed: Typed, before?: Typed) =>
    isEdited(typed, before) ? contentOf(typed) : undefined;
  const headers = draft.headers.filter(isTouched).map(({ id, name, value }) => {
    const before = original?.headers[id];
    return {
      original: before?.id,
      name: name === before?.name ? undefined : name,
      value: change(value, before?.value),
    };
  });
  return {
    key: change(draft.key, original?.key),
    value: change(draft.value, original?.value),
    headers,
  };
}
