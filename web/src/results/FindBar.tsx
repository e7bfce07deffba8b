import { X } from "lucide-react";
import { errorText } from "../api/http";
import { KjqInput } from "../kjq/KjqInput";
import { classes } from "../lib/classes";
import { counted, whole } from "../lib/numbers";
import { MODES } from "../query/form";
import { focusOn } from "../shell/focus";
import { type Tab, type TabState, useTab } from "../tabs/Tab";
import { IconButton } from "../ui/Button";
import { Segmented } from "../ui/fields";
import { Message, Spinner } from "../ui/messages";
import type { Arranged } from "./useArranged";

export function openFind(tab: Tab) {
  tab.set({ find: tab.state.find ?? { mode: "text", text: "" } });
  focusOn("find");
}

export function closeFind(tab: Tab) {
  tab.set({ find: undefined });
  focusOn("results");
}

interface Props {
  find: NonNullable<TabState["find"]>;
  arranged: Arranged;
  loaded: number;
}

/** Narrows the table to some of the rows that it has loaded, without searching the topic again. */
export function FindBar({ find, arranged, loaded }: Props) {
  const tab = useTab();
  const { rows, busy, caveat, error } = arranged;
  const onChange = (text: string) => tab.set({ find: { ...find, text } });
  const toFirstRow = () => {
    tab.select(rows[0]);
    focusOn("results");
  };
  return (
    <search className="find-bar" aria-label="Loaded rows">
      <div className="inline">
        <Segmented
          label="Find by"
          choices={[MODES[0], MODES[1]]}
          value={find.mode}
          onChange={(mode) => tab.set({ find: { mode, text: "" } })}
        />
        <div className={classes("query-box", error && "invalid")} data-focus="find">
          {find.mode === "filter" ? (
            <KjqInput
              label="Find in loaded rows"
              example=".value.amount > 100"
              value={find.text}
              error={error}
              takesFocus
              onChange={onChange}
              onSubmit={toFirstRow}
            />
          ) : (
            <input
              aria-label="Find in loaded rows"
              placeholder="Find in loaded rows"
              // biome-ignore lint/a11y/noAutofocus: the user has just asked for this input
              autoFocus
              spellCheck={false}
              value={find.text}
              onChange={(event) => onChange(event.target.value)}
              onKeyDown={(event) => event.key === "Enter" && toFirstRow()}
            />
          )}
        </div>
        <span className="inline muted find-count" role="status" aria-busy={busy}>
          {busy && <Spinner />}
          {whole(rows.length)} of {counted(loaded, "loaded row")}
        </span>
        <IconButton label="Close find" icon={X} onClick={() => closeFind(tab)} />
      </div>
      <p className={error ? "field-error" : "field-hint"} aria-live="polite">
        <Message text={errorText(error) ?? caveat} />
      </p>
    </search>
  );
}
