import { insertBracket } from "@codemirror/autocomplete";
import { history, historyKeymap } from "@codemirror/commands";
import type { Extension } from "@codemirror/state";
import { EditorView, keymap } from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef } from "react";

/** Left to replace coloured text itself, Chrome adds an inline style that the CSP refuses. */
const typeOver = EditorView.domEventHandlers({
  beforeinput({ inputType, data }, view) {
    if (inputType !== "insertText" || !data) return false;
    // On a busy machine the text can come before the editor has heard of the selection.
    document.dispatchEvent(new Event("selectionchange"));
    const { state } = view;
    if (state.selection.main.empty) return false;
    view.dispatch(
      insertBracket(state, data) ??
        state.update(state.replaceSelection(data), { userEvent: "input.type" }),
    );
    return true;
  },
});

const theme = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "12.5px / 20px var(--mono)", fontVariantLigatures: "none" },
  ".cm-content": { padding: "5px 0", caretColor: "var(--text) !important" },
  ".cm-line": { padding: "0 10px" },
  ".cm-placeholder": { color: "var(--muted)", font: "13px / 20px var(--sans)" },
  ".syntax-name": { color: "var(--syntax-name)" },
  ".syntax-text": { color: "var(--syntax-text)" },
  ".syntax-number": { color: "var(--syntax-number)" },
  ".syntax-word": { color: "var(--syntax-word)" },
});

interface Props {
  label: string;
  value: string;
  isInvalid: boolean;
  takesFocus?: boolean;
  onChange: (value: string) => void;
  /** Asked for once. */
  extensions: () => Extension;
}

/** An editor of `value`, in the element that is given `host` as its ref. */
export function useCodeMirror(props: Props) {
  const { value, isInvalid } = props;
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const element = host.current as HTMLDivElement;
    // In a shadow root CodeMirror uses constructed style sheets, which a strict CSP allows.
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    const { label, value: doc, takesFocus, extensions } = latest();
    const editor = new EditorView({
      doc,
      selection: { anchor: doc.length },
      root,
      parent: root,
      extensions: [
        extensions(),
        keymap.of(historyKeymap),
        [history(), EditorView.lineWrapping, theme, typeOver],
        EditorView.contentAttributes.of({ "aria-label": label }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          if (!docChanged) return;
          const text = state.doc.toString();
          if (text !== latest().value) latest().onChange(text);
        }),
      ],
    });
    view.current = editor;
    // To the rest of the page the host is the input.
    element.focus = () => editor.focus();
    if (takesFocus) editor.focus();
    return () => editor.destroy();
  }, []);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    const insert = editor.state.toText(value);
    const changes = { from: 0, to: editor.state.doc.length, insert };
    editor.dispatch({ changes, selection: { anchor: insert.length } });
  }, [value]);

  useLayoutEffect(() => {
    view.current?.contentDOM.setAttribute("aria-invalid", String(isInvalid));
  }, [isInvalid]);

  return { host, view };
}
