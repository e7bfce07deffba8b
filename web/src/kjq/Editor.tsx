import {
  acceptCompletion,
  autocompletion,
  closeBrackets,
  closeBracketsKeymap,
  selectedCompletion,
} from "@codemirror/autocomplete";
import { EditorState, Prec } from "@codemirror/state";
import { EditorView, keymap, placeholder } from "@codemirror/view";
import { useEffect, useEffectEvent } from "react";
import type { ApiError } from "../api/types";
import { useTab } from "../tabs/Tab";
import { useCodeMirror } from "../ui/useCodeMirror";
import { complete } from "./completion";
import { colours, mistake, oneLine, setMistake, theme } from "./extensions";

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
  const { error } = props;
  const tab = useTab();
  const latest = useEffectEvent(() => props);
  const submit = () => {
    latest().onSubmit();
    return true;
  };
  const recall = (step: number) => () => {
    latest().onRecall?.(step);
    return Boolean(latest().onRecall);
  };
  const { host, view } = useCodeMirror({
    ...props,
    isInvalid: Boolean(error),
    extensions: () => [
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
      ]),
      closeBrackets(),
      EditorState.languageData.of(() => [{ closeBrackets: { brackets: ["(", "[", '"'] } }]),
      placeholder(`For example ${props.example}`),
      EditorView.contentAttributes.of({ "aria-multiline": "false" }),
      [colours, mistake, oneLine, theme],
    ],
  });

  useEffect(() => {
    const [start, end] = error?.span ?? [];
    view.current?.dispatch({
      effects: setMistake.of(start === undefined ? undefined : [start, end ?? start]),
    });
  }, [view, error]);

  return <div ref={host} className="editor" />;
}
