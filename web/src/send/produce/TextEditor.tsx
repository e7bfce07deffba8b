import { defaultKeymap } from "@codemirror/commands";
import { search, searchKeymap } from "@codemirror/search";
import { EditorState } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  MatchDecorator,
  ViewPlugin,
  type ViewUpdate,
} from "@codemirror/view";
import { classes } from "../../lib/classes";
import { useCodeMirror } from "../../ui/useCodeMirror";

/** Only for colours. The server alone fills in variables and reads JSON. */
function colours(regexp: RegExp, classOf: (match: RegExpExecArray) => string) {
  const matcher = new MatchDecorator({
    regexp,
    decoration: (match) => Decoration.mark({ class: classOf(match) }),
  });
  const plugin = (view: EditorView) => ({
    marks: matcher.createDeco(view),
    update(update: ViewUpdate) {
      this.marks = matcher.updateDeco(update, this.marks);
    },
  });
  return ViewPlugin.define(plugin, { decorations: ({ marks }) => marks });
}

const VARIABLES = colours(/\$\{[^{}]*\}/g, () => "syntax-word");
const STRINGS = colours(/"(?:[^"\\]|\\.)*"(?=(\s*:)?)/g, (match) =>
  match[1] ? "syntax-name" : "syntax-text",
);

const theme = EditorView.theme({
  "&": { height: "100%" },
  ".cm-scroller": { overflow: "auto", fontSize: "12px" },
  ".cm-gutters": { border: "0", background: "var(--sunken)", color: "var(--muted)" },
  ".cm-specialChar": { color: "var(--danger)" },
  ".cm-searchMatch": { background: "var(--mark)" },
  ".cm-searchMatch-selected": { background: "var(--mark-current)" },
  ".cm-panels": { borderColor: "var(--line)", background: "var(--sunken)", color: "var(--text)" },
  ".cm-textfield, .cm-button": {
    border: "1px solid var(--line-strong)",
    borderRadius: "4px",
    background: "var(--surface)",
    color: "var(--text)",
    font: "12px var(--sans)",
  },
  ".cm-search [name=close]": { color: "var(--muted)" },
});

interface Props {
  label: string;
  value: string;
  isInvalid?: boolean;
  takesFocus?: boolean;
  /** Shown while it is empty. */
  placeholder: string;
  isTall?: boolean;
  onChange: (text: string) => void;
}

/** Text that is kept exactly as it is typed or pasted, with line numbers, undo, and find. */
export function TextEditor({ placeholder, isTall, isInvalid = false, ...props }: Props) {
  const { host } = useCodeMirror({
    ...props,
    isInvalid,
    extensions: () => [
      // A carriage return is then a character like any other, and is shown.
      EditorState.lineSeparator.of("\n"),
      // It scrolls, so keys must be seen to reach it.
      EditorView.contentAttributes.of({ tabindex: "0" }),
      [lineNumbers(), highlightSpecialChars(), search(), VARIABLES, STRINGS, theme],
      keymap.of([...searchKeymap, ...defaultKeymap.filter(({ key }) => key !== "Mod-Enter")]),
    ],
  });
  return (
    <div className={classes("text-editor", isTall && "tall", isInvalid && "invalid")}>
      <div ref={host} className="editor" />
      {props.value === "" && <span className="text-placeholder">{placeholder}</span>}
    </div>
  );
}
