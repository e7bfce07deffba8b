import { EditorState, StateEffect, StateField } from "@codemirror/state";
import { Decoration, type DecorationSet, EditorView } from "@codemirror/view";
import type { Span } from "../lib/spans";
import { tokensOf } from "./tokens";

export const colours = EditorView.decorations.compute(["doc"], ({ doc }) =>
  Decoration.set(
    tokensOf(doc.toString()).map(({ kind, start, end }) =>
      Decoration.mark({ class: `syntax-${kind}` }).range(start, end),
    ),
  ),
);

export const setMistake = StateEffect.define<Span | undefined>();

/** Underlines the span of a mistake until the text changes. */
export const mistake = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update(marks, { effects, docChanged, newDoc }) {
    const effect = effects.find((effect) => effect.is(setMistake));
    if (!effect) return docChanged ? Decoration.none : marks;
    const span: Span | undefined = effect.value;
    if (!span || newDoc.length === 0) return Decoration.none;
    // Where something is missing the span is empty, so a character beside it is marked.
    const end = Math.min(Math.max(span[1], span[0] + 1), newDoc.length);
    const start = Math.min(span[0], end - 1);
    return Decoration.set(Decoration.mark({ class: "mistake" }).range(start, end));
  },
  provide: (field) => EditorView.decorations.from(field),
});

/** Pasted line breaks become spaces, which mean the same in kJQ. */
export const oneLine = EditorState.transactionFilter.of((transaction) => {
  const { newDoc } = transaction;
  if (newDoc.lines === 1) return transaction;
  const insert = newDoc.sliceString(0, newDoc.length, " ");
  return [transaction, { changes: { from: 0, to: newDoc.length, insert }, sequential: true }];
});

export const theme = EditorView.theme({
  ".cm-scroller": { maxHeight: "130px" },
  ".mistake": { textDecoration: "underline wavy var(--danger)", textUnderlineOffset: "3px" },
  ".cm-tooltip.cm-tooltip-autocomplete": {
    padding: "4px",
    border: "1px solid var(--line)",
    borderRadius: "8px",
    background: "var(--raised)",
    boxShadow: "var(--shadow)",
    "& > ul": { minWidth: "320px", maxHeight: "264px", font: "12px var(--mono)" },
    "& > ul > li": { display: "flex", gap: "24px", padding: "5px 8px", borderRadius: "4px" },
    "& > ul > li[aria-selected]": { background: "var(--accent-soft)", color: "var(--text)" },
  },
  ".cm-completionMatchedText": {
    color: "var(--accent)",
    fontWeight: "700",
    textDecoration: "none",
  },
  ".cm-completionDetail": { marginLeft: "auto", color: "var(--muted)", font: "12px var(--sans)" },
});
