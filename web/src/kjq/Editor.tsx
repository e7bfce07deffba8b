import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { history, historyKeymap } from "@codemirror/commands";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent, useLayoutEffect, useRef } from "react";
import type { ApiError } from "../api/types";
import { useTab } from "../tabs/Tab";
import { complete } from "./completion";
import { colours, mistake, oneLine, setMistake, theme, typeOver } from "./extensions";

export interface EditorProps {
  label: string;
  example: string;
  value: string;
  error?: ApiError;
  takesFocus?: boolean;
  onChange: (value: string) => void;
  onSubmit: () => void;
  /** Up is 1, down is -1. */
  onRecall?: (step: number) => void;
}

/** Enter submits when the chosen completion is already typed out. */
function isTypedOut({ state }: EditorView): boolean {
  const label = selectedCompletion(state)?.label;
  return label === undefined || state.sliceDoc(0, state.selection.main.head).endsWith(label);
}

export function Editor(props: EditorProps) {
  const { value, error } = props;
  const tab = useTab();
  const host = useRef<HTMLDivElement>(null);
  const view = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => props);

  useLayoutEffect(() => {
    const element = host.current as HTMLDivElement;
    // In a shadow root CodeMirror uses constructed style sheets, which a strict CSP allows.
    const root = element.shadowRoot ?? element.attachShadow({ mode: "open" });
    const { label, example, value: doc, takesFocus } = latest();
    const handled = (action: () => void) => () => {
      action();
      return true;
    };
    const submit = handled(() => latest().onSubmit());
    const recall = (step: number) => () => {
      latest().onRecall?.(step);
      return Boolean(latest().onRecall);
    };
    const editor = new EditorView({
      doc,
      selection: { anchor: doc.length },
      root,
      parent: root,
      extensions: [
        Prec.highest(keymap.of([{ key: "Enter", run: (view) => isTypedOut(view) && submit() }])),
        autocompletion({
          icons: false,
          override: [(context) => complete(context, tab.state.cluster, tab.state.form)],
        }),
        keymap.of([
          { key: "Tab", run: acceptCompletion },
          { key: "Enter", run: submit },
          { key: "ArrowUp", run: recall(1) },
          { key: "ArrowDown", run: recall(-1) },
          ...closeBracketsKeymap,
          ...historyKeymap,
        ]),
        closeBrackets(),
        EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "[", '"'] } }]),
        history(),
        placeholder(`For example ${example}`),
        EditorView.lineWrapping,
        EditorView.contentAttributes.of({ "aria-label": label, "aria-multiline": "false" }),
        EditorView.updateListener.of(({ docChanged, state }) => {
          const text = state.doc.toString();
          if (docChanged && text !== latest().value) latest().onChange(text);
        }),
        [colours, mistake, oneLine, theme, typeOver],
      ],
    });
    view.current = editor;
    // To the rest of the page the host is the input.
    element.focus = () => editor.focus();
    if (takesFocus) editor.focus();
    return () => editor.destroy();
  }, [tab]);

  useLayoutEffect(() => {
    const editor = view.current;
    if (!editor || editor.state.doc.toString() === value) return;
    const insert = editor.state.toText(value);
    const changes = { from: 0, to: editor.state.doc.length, insert };
    editor.dispatch({ changes, selection: { anchor: insert.length } });
  }, [value]);

  useEffect(() => {
    const [start, end] = error?.span ?? [];
    view.current?.dispatch({
      effects: setMistake.of(start === undefined ? undefined : [start, end ?? start]),
    });
    view.current?.contentDOM.setAttribute("aria-invalid", String(Boolean(error)));
  }, [error]);

  return <div ref={host} className="editor" />;
}
