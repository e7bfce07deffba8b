import type { ReactNode } from "react";
import { useTab, useTabState } from "../tabs/Tab";
import { Button } from "../ui/Button";
import { Chip, Dropdown } from "../ui/overlays";
import { BLANK, type Form, isChanged } from "./form";
import { useErrors } from "./useErrors";

interface Props {
  name: string;
  value?: string;
  /** The fields that it edits. */
  fields: readonly (keyof Form)[];
  width: number;
  disabled?: boolean;
  children: (apply: (changes?: Partial<Form>) => void) => ReactNode;
}

/** A chip that opens a few fields of the form. Applying them runs the search. */
export function Setting({ name, value, fields, width, disabled, children }: Props) {
  const tab = useTab();
  const changed = useTabState((state) => isChanged(state.form, fields));
  const errors = useErrors();
  const invalid = fields.some((field) => errors[field]);
  const reset = () => tab.edit(Object.fromEntries(fields.map((field) => [field, BLANK[field]])));
  return (
    <Dropdown
      label={name}
      width={width}
      trigger={<Chip {...{ name, value, changed, invalid, disabled }} />}
    >
      {(close) => {
        const apply = (changes?: Partial<Form>) => {
          close();
          tab.submit(changes);
        };
        return (
          <form
            className="stack"
            onSubmit={(event) => {
              event.preventDefault();
              event.stopPropagation();
              apply();
            }}
          >
            {children(apply)}
            <div className="inline">
              <Button look="quiet" className="push" disabled={!changed} onClick={reset}>
                Reset
              </Button>
              <Button look="primary" type="submit" disabled={invalid}>
                Apply
              </Button>
            </div>
          </form>
        );
      }}
    </Dropdown>
  );
}
