import { CaseSensitive, ChevronDown, History, Regex, X } from "lucide-react";
import { useRef } from "react";
import { KjqInput } from "../kjq/KjqInput";
import { classes } from "../lib/classes";
import { useTabState } from "../tabs/Tab";
import { IconButton } from "../ui/Button";
import { Check } from "../ui/fields";
import { Dropdown, IconTrigger, Menu, MenuItem, MenuSeparator, Trigger } from "../ui/overlays";
import { BLANK, type Mode } from "./form";
import { forgetHistory, useMemory } from "./memory";
import { useErrors, useForm } from "./useErrors";

export const QUERY_ERROR_ID = "query-error";

const PARTITIONERS = [
  ["", "Every partition"],
  ["murmur2", "Its partition by murmur2 (Java)"],
  ["crc32", "Its partition by CRC32 (librdkafka)"],
  ["fnv1a", "Its partition by FNV-1a (Sarama)"],
] as const;

/** The input of the condition that is being edited, with its switches and its history. */
export function QueryBox() {
  const { tab, form } = useForm();
  const mode = useTabState((state) => state.mode);
  const error = useErrors()[mode];
  const value = form[mode];
  const onChange = (text: string) => tab.edit({ [mode]: text });
  const recall = useRecall(mode, value, onChange);
  return (
    <div className={classes("query-box", error && "invalid")} data-focus="query">
      {mode === "filter" ? (
        <KjqInput
          label="kJQ filter"
          example='.value.status == "FAILED" and .value.amount > 500'
          {...{ value, error, onChange }}
          onSubmit={() => tab.submit()}
          onRecall={recall}
        />
      ) : (
        <input
          aria-label={mode === "key" ? "Exact key" : "Text to find"}
          aria-invalid={Boolean(error)}
          aria-describedby={QUERY_ERROR_ID}
          placeholder={
            mode === "key"
              ? "The whole key, exactly"
              : `${form.regex ? "A regex" : "Text"} to find anywhere in a record`
          }
          autoComplete="off"
          spellCheck={false}
          value={value}
          onChange={(event) => onChange(event.target.value)}
          onKeyDown={(event) => {
            if (event.key === "Enter" && !event.nativeEvent.isComposing) tab.submit();
            else if (event.key === "ArrowUp") recall(1);
            else if (event.key === "ArrowDown") recall(-1);
            else return;
            event.preventDefault();
          }}
        />
      )}
      <div className="query-switches">
        {value && <IconButton label="Clear" icon={X} onClick={() => onChange("")} />}
        {mode === "text" && <TextSwitches />}
        {mode === "key" && <PartitionerMenu />}
        <HistoryMenu mode={mode} />
      </div>
    </div>
  );
}

/** Steps through earlier searches like a shell, and back to what was being typed. */
function useRecall(mode: Mode, value: string, onChange: (text: string) => void) {
  const draft = useRef("");
  return (step: number) => {
    const history = useMemory.getState().history[mode];
    const at = history.indexOf(value);
    if (at < 0) draft.current = value;
    const recalled = at + step < 0 ? draft.current : history[at + step];
    if (recalled !== undefined) onChange(recalled);
  };
}

function TextSwitches() {
  const { tab, form } = useForm();
  const { parts, regex, ignore_case } = form;
  const label = parts.length === BLANK.parts.length ? "all parts" : parts.join(", ");
  return (
    <>
      <IconButton
        label="Match case"
        icon={CaseSensitive}
        aria-pressed={!ignore_case}
        onClick={() => tab.edit({ ignore_case: !ignore_case })}
      />
      <IconButton
        label="Regular expression"
        icon={Regex}
        aria-pressed={regex}
        onClick={() => tab.edit({ regex: !regex })}
      />
      <Dropdown
        label="Where to look"
        width={170}
        align="end"
        trigger={
          <Trigger className="quiet">
            in {label} <ChevronDown />
          </Trigger>
        }
      >
        {() =>
          BLANK.parts.map((part) => (
            <Check
              key={part}
              checked={parts.includes(part)}
              disabled={parts.length === 1 && parts.includes(part)}
              onChange={(checked) =>
                tab.edit({
                  parts: BLANK.parts.filter((other) =>
                    other === part ? checked : parts.includes(other),
                  ),
                })
              }
            >
              {{ key: "Key", value: "Value", headers: "Headers" }[part]}
            </Check>
          ))
        }
      </Dropdown>
    </>
  );
}

function PartitionerMenu() {
  const { tab, form } = useForm();
  const trigger = (
    <Trigger className="quiet">
      in {form.partitioner ? `its ${form.partitioner} partition` : "every partition"}{" "}
      <ChevronDown />
    </Trigger>
  );
  return (
    <Menu trigger={trigger} align="end">
      {PARTITIONERS.map(([partitioner, label]) => (
        <MenuItem
          key={partitioner}
          label={label}
          chosen={partitioner === form.partitioner}
          onAction={() => tab.edit({ partitioner })}
        />
      ))}
    </Menu>
  );
}

function HistoryMenu({ mode }: { mode: Mode }) {
  const { tab } = useForm();
  const history = useMemory((memory) => memory.history[mode]);
  return (
    <Menu trigger={<IconTrigger label="History" icon={History} />} align="end">
      {history.map((text) => (
        <MenuItem key={text} label={text} onAction={() => tab.submit({ [mode]: text })}>
          <span className="mono clip">{text}</span>
        </MenuItem>
      ))}
      {history.length > 0 && <MenuSeparator />}
      <MenuItem
        label={history.length > 0 ? "Clear history" : "No earlier searches"}
        isDisabled={history.length === 0}
        onAction={() => forgetHistory(mode)}
      />
    </Menu>
  );
}
