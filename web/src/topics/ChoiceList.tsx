import { Check, Regex, Users } from "lucide-react";
import { type KeyboardEvent, type ReactNode, useState } from "react";
import type { TopicDetail } from "../api/types";
import { classes } from "../lib/classes";
import { brief, counted, whole } from "../lib/numbers";
import { BLANK, hasSource, NO_SOURCE } from "../query/form";
import { focusOn } from "../shell/focus";
import { type Tab, useTab, useTabState } from "../tabs/Tab";
import { showLink } from "../tabs/workspace";
import { Input } from "../ui/fields";
import { Badge } from "../ui/messages";
import { moveByKey, useVirtual } from "../ui/useVirtual";
import { type Choice, isChosen, sourceOf } from "./choices";
import { useDetails } from "./useDetails";

const ROW_HEIGHT = 28;

/** Shows the newest records. A filter that was typed before any topic was chosen still holds. */
function open({ state: { cluster, form } }: Tab, choice: Choice) {
  const kept = hasSource(form) ? { ...BLANK, limit: form.limit, trim: form.trim } : form;
  showLink({ cluster, form: { ...kept, ...sourceOf(choice) } });
}

/** Adds a topic to the search, or takes it out. */
function toggle(tab: Tab, choice: Choice) {
  if (choice.kind !== "topic") return open(tab, choice);
  const { topics } = tab.state.form;
  const others = topics.filter((name) => name !== choice.name);
  tab.submit({
    ...NO_SOURCE,
    topics: others.length < topics.length ? others : [...topics, choice.name],
  });
}

interface Props {
  noun: "topic" | "group";
  choices: Choice[];
  typed: string;
  onType: (text: string) => void;
  /** Shown if there is no choice. */
  children: ReactNode;
}

/** A find box over a list of any length. The arrow keys work from both. */
export function ChoiceList({ noun, choices, typed, onType, children }: Props) {
  const tab = useTab();
  const cluster = useTabState((state) => state.cluster);
  const form = useTabState((state) => state.form);
  const virtual = useVirtual(choices.length, ROW_HEIGHT);
  const [cursor, setCursor] = useState(0);
  const inView = virtual.indexes.map((at) => choices[at] as Choice);
  const details = useDetails(
    cluster,
    inView.filter(({ kind }) => kind === "topic").map(({ name }) => name),
  );
  const activeId = virtual.indexes.includes(cursor) ? `choice-${cursor}` : undefined;

  const onKeyDown = (event: KeyboardEvent) => {
    const isTyping = event.target instanceof HTMLInputElement;
    if (isTyping && ["Home", "End", " "].includes(event.key)) return;
    const target = moveByKey(event.key, cursor, choices.length, virtual.rowsInView);
    // A topic that the user may read but not list can still be opened by its name.
    const choice = choices[cursor] ?? (typed ? { kind: noun, name: typed } : undefined);
    if (target !== undefined) {
      setCursor(target);
      virtual.reveal(target);
    } else if (choice && (event.key === " " || (event.key === "Enter" && event.shiftKey))) {
      toggle(tab, choice);
    } else if (choice && event.key === "Enter") {
      open(tab, choice);
      focusOn("query");
    } else return;
    event.preventDefault();
  };

  return (
    <div className="choices">
      <Input
        role="combobox"
        aria-label={`Find a ${noun}`}
        aria-expanded={choices.length > 0}
        aria-controls={choices.length > 0 ? "choices" : undefined}
        aria-activedescendant={activeId}
        placeholder={noun === "topic" ? "Find a topic, or /regex/" : "Find a group"}
        data-focus="topics"
        value={typed}
        onKeyDown={onKeyDown}
        onChange={(text) => {
          onType(text);
          setCursor(0);
          virtual.scrollTo(0);
        }}
      />
      {choices.length === 0 && <div className="no-choices">{children}</div>}
      {choices.length > 0 && (
        <div
          ref={virtual.ref}
          id="choices"
          className="virtual"
          role="listbox"
          aria-label={noun === "topic" ? "Topics" : "Groups"}
          aria-multiselectable={noun === "topic"}
          aria-activedescendant={activeId}
          tabIndex={0}
          onKeyDown={onKeyDown}
        >
          <div className="virtual-extent" style={virtual.extent}>
            <div style={virtual.window}>
              {virtual.indexes.map((at) => {
                const choice = choices[at] as Choice;
                return (
                  // biome-ignore lint/a11y/useFocusableInteractive: the listbox keeps the focus
                  // biome-ignore lint/a11y/useKeyWithClickEvents: the listbox handles the keys
                  <div
                    key={`${choice.kind} ${choice.name}`}
                    id={`choice-${at}`}
                    className={classes("choice", at === cursor && "cursor")}
                    role="option"
                    aria-selected={isChosen(choice, form)}
                    aria-posinset={at + 1}
                    aria-setsize={choices.length}
                    onClick={({ target, ctrlKey, metaKey }) => {
                      setCursor(at);
                      const adds = ctrlKey || metaKey || (target as Element).closest(".choice-box");
                      (adds ? toggle : open)(tab, choice);
                    }}
                  >
                    <ChoiceText choice={choice} detail={details.get(choice.name)} />
                  </div>
                );
              })}
            </div>
          </div>
        </div>
      )}
    </div>
  );
}

function ChoiceText({ choice, detail }: { choice: Choice; detail: TopicDetail | undefined }) {
  const { kind, name, note, partitions = 0 } = choice;
  if (kind !== "topic") {
    return (
      <>
        <span className="choice-icon">{kind === "regex" ? <Regex /> : <Users />}</span>
        <span className="clip" title={name}>
          {kind === "regex" ? `/${name}/` : name}
        </span>
        <span className="choice-count">{note}</span>
      </>
    );
  }
  const offsets = detail?.offsets;
  const size = offsets === undefined ? "" : `, ${whole(offsets)} offsets`;
  return (
    <>
      <span className="choice-icon choice-box" title="Search several topics">
        <Check />
      </span>
      <span className="clip" title={name}>
        {name}
      </span>
      {detail?.compacted && <Badge title="Compacted">compact</Badge>}
      <span className="choice-count" title={counted(partitions, "partition") + size}>
        <span className="choice-partitions">{whole(partitions)}p</span>
        {offsets !== undefined && brief(offsets)}
      </span>
    </>
  );
}
