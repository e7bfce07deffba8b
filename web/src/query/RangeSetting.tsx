import { CalendarDays, Check } from "lucide-react";
import { type ComponentProps, useId, useRef } from "react";
import { useDisplay } from "../display/settings";
import { zoneOf } from "../display/time";
import { IconButton } from "../ui/Button";
import { Field, Input, TextField } from "../ui/fields";
import { type Form, NO_RANGE } from "./form";
import { PRESETS, presetOf, RANGE_FIELDS, rangeLabel } from "./range";
import { Setting } from "./Setting";
import { useForm } from "./useErrors";

export function RangeSetting({ live }: { live: boolean }) {
  const { form } = useForm();
  return (
    <Setting
      name="Range"
      value={live ? "From now" : rangeLabel(form)}
      fields={RANGE_FIELDS}
      width={600}
      disabled={live}
    >
      {(apply) => (
        <div className="range">
          <Presets apply={apply} />
          <CustomRange />
        </div>
      )}
    </Setting>
  );
}

function Presets({ apply }: { apply: (changes: Partial<Form>) => void }) {
  const { form } = useForm();
  const chosen = presetOf(form);
  return (
    <div className="range-presets">
      {PRESETS.filter(({ needsGroup }) => !needsGroup || form.group).map((preset) => (
        <button
          key={preset.label}
          type="button"
          className="menu-item"
          aria-pressed={preset === chosen}
          title={
            preset.range.recent ? "The last records of each partition, shared evenly" : undefined
          }
          onClick={() => apply({ ...NO_RANGE, ...preset.range })}
        >
          {preset.label}
          {preset === chosen && <Check className="tick" />}
        </button>
      ))}
    </div>
  );
}

function CustomRange() {
  const { tab, form, bind } = useForm();
  const shownZone = useDisplay((display) => zoneOf(display.time));
  const zones = useId();
  // Whoever types a start wants to read on from it, and whoever types only an end, back from it.
  const setEnd = (changes: Partial<Form>, readsOn: boolean | undefined) => {
    const isFirst = !form.from && !form.to && !form.offsets;
    const order = readsOn ? "oldest" : "newest";
    tab.edit({ ...changes, recent: false, ...((isFirst || presetOf(form)) && { order }) });
  };
  return (
    <div className="stack">
      <div className="pair">
        <TimeField
          label="From"
          placeholder="earliest"
          {...bind("from")}
          onChange={(from) => setEnd({ from }, true)}
        />
        <TimeField
          label="To"
          placeholder="now"
          {...bind("to")}
          onChange={(to) => setEnd({ to }, Boolean(form.from))}
        />
      </div>
      <p className="field-hint">
        A date-time (<code>2026-03-01 14:02</code>), a time today, epoch milliseconds, or a duration
        ago (<code>15m</code>, <code>P1DT2H</code>). Times are in {form.zone || shownZone}.
      </p>
      <div className="pair">
        <TextField
          label="Duration"
          placeholder="30m or PT30M"
          hint="In place of one end"
          {...bind("duration")}
        />
        <TextField label="Time zone" placeholder={shownZone} list={zones} {...bind("zone")} />
        <TextField
          label="Offsets"
          placeholder="0.., 100..200 or ..200"
          hint="In each partition, ends included"
          {...bind("offsets")}
          onChange={(offsets) => setEnd({ offsets }, !offsets.startsWith("."))}
        />
        <TextField
          label="Late records"
          placeholder="to the end of the log"
          hint="How far past To to look; 0 skips it"
          {...bind("late")}
        />
      </div>
      <datalist id={zones}>
        {[...new Set(["UTC", ...Intl.supportedValuesOf("timeZone")])].map((zone) => (
          <option key={zone} value={zone} />
        ))}
      </datalist>
    </div>
  );
}

/** Text in any of the forms that the server reads, with the browser's calendar beside it. */
function TimeField({ label, error, ...input }: ComponentProps<typeof TextField>) {
  const picker = useRef<HTMLInputElement>(null);
  return (
    <Field label={label} error={error}>
      {(control) => (
        <div className="time-field">
          <Input {...control} {...input} />
          <input
            ref={picker}
            type="datetime-local"
            tabIndex={-1}
            aria-hidden
            onChange={(event) => input.onChange(event.target.value.replace("T", " "))}
          />
          <IconButton
            label={`Pick a date for ${label}`}
            icon={CalendarDays}
            onClick={() => picker.current?.showPicker()}
          />
        </div>
      )}
    </Field>
  );
}
