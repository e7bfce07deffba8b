import { type ComponentProps, type ReactNode, useId } from "react";
import { classes } from "../lib/classes";
import { Message } from "./messages";

interface Labelled {
  label: string;
  hint?: ReactNode;
  error?: string;
}

interface ControlProps {
  id: string;
  "aria-invalid": boolean;
  "aria-describedby": string | undefined;
}

/** A label above a control, and its error or hint below. */
export function Field({
  label,
  hint,
  error,
  children,
}: Labelled & { children: (control: ControlProps) => ReactNode }) {
  const id = useId();
  const noteId = error || hint ? `${id}-note` : undefined;
  return (
    <div className="field">
      <label className="field-label" htmlFor={id}>
        {label}
      </label>
      {children({ id, "aria-invalid": Boolean(error), "aria-describedby": noteId })}
      {noteId && (
        <p id={noteId} className={error ? "field-error" : "field-hint"} aria-live="polite">
          {error ? <Message text={error} /> : hint}
        </p>
      )}
    </div>
  );
}

type InputProps = Omit<ComponentProps<"input">, "onChange"> & { onChange: (text: string) => void };

export function Input({ onChange, className, ...rest }: InputProps) {
  return (
    <input
      className={classes("input", className)}
      autoComplete="off"
      spellCheck={false}
      onChange={(event) => onChange(event.target.value)}
      {...rest}
    />
  );
}

export function TextField({ label, hint, error, ...rest }: Labelled & InputProps) {
  return (
    <Field label={label} hint={hint} error={error}>
      {(control) => <Input {...control} {...rest} />}
    </Field>
  );
}

export type Choices<T> = readonly (readonly [value: T, label: string])[];

interface ChoiceProps<T> {
  value: T;
  choices: Choices<T>;
  onChange: (value: T) => void;
}

export function SelectField<T extends string | number>({
  value,
  choices,
  onChange,
  ...labelled
}: Labelled & ChoiceProps<T>) {
  // A link may hold a value that is not on offer.
  const all = choices.some(([choice]) => choice === value)
    ? choices
    : [...choices, [value, String(value)] as const];
  return (
    <Field {...labelled}>
      {(control) => (
        <select
          {...control}
          className="input"
          value={value}
          onChange={(event) => onChange(all[event.target.selectedIndex]?.[0] ?? value)}
        >
          {all.map(([choice, label]) => (
            <option key={choice} value={choice}>
              {label}
            </option>
          ))}
        </select>
      )}
    </Field>
  );
}

interface SegmentedProps<T> extends ChoiceProps<T> {
  label: string;
  /** Called once a choice that was clicked, not reached with the arrow keys, has rendered. */
  onPointed?: () => void;
}

export function Segmented<T extends string>({
  label,
  value,
  choices,
  onChange,
  onPointed,
}: SegmentedProps<T>) {
  const name = useId();
  return (
    <div className="segmented" role="radiogroup" aria-label={label}>
      {choices.map(([choice, text]) => (
        <label key={choice}>
          <input
            type="radio"
            name={name}
            checked={choice === value}
            onChange={() => onChange(choice)}
            onClick={({ detail }) => detail > 0 && onPointed && setTimeout(onPointed)}
          />
          {text}
        </label>
      ))}
    </div>
  );
}

export function SegmentedField<T extends string>(props: { label: string } & ChoiceProps<T>) {
  return (
    <div className="field">
      <span className="field-label">{props.label}</span>
      <Segmented {...props} />
    </div>
  );
}

interface CheckProps {
  checked: boolean;
  disabled?: boolean;
  onChange: (checked: boolean) => void;
  children: ReactNode;
}

export function Check({ onChange, children, ...rest }: CheckProps) {
  return (
    <label className="check">
      <input type="checkbox" onChange={(event) => onChange(event.target.checked)} {...rest} />
      {children}
    </label>
  );
}
