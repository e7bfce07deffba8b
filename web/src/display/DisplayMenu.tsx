import { SlidersHorizontal } from "lucide-react";
import { bytes } from "../lib/numbers";
import { Button, ToolName } from "../ui/Button";
import { Check, SegmentedField, SelectField } from "../ui/fields";
import { Dropdown, Trigger } from "../ui/overlays";
import { type Display, FIELDS, resetDisplay, useDisplay } from "./settings";

const ORDERS = [
  ["read", "As read"],
  ["timestamp descending", "Timestamp, descending"],
  ["timestamp ascending", "Timestamp, ascending"],
  ["offset descending", "Offset, descending"],
  ["offset ascending", "Offset, ascending"],
] as const;

const THRESHOLDS = [100, 1e3, 1e4, 1e5, 1e6, 1e7, 1e8].map((size) => [size, bytes(size)] as const);

const STYLES = [
  ["pretty", "Pretty"],
  ["sorted", "Sorted"],
  ["raw", "Raw"],
] as const;

const TIMES = [
  ["local", "Local"],
  ["utc", "UTC"],
  ["unix", "UNIX"],
] as const;

const SIZES = [
  ["pretty", "Pretty"],
  ["integer", "Integer"],
] as const;

/** `onOrder` is told when the order is chosen here, which then replaces a column's sort. */
export function DisplayMenu({ onOrder }: { onOrder: () => void }) {
  const display = useDisplay();
  const bind = <Name extends keyof Display>(name: Name) => ({
    value: display[name],
    onChange: (value: Display[Name]) => {
      useDisplay.setState({ [name]: value });
      if (name === "order") onOrder();
    },
  });
  const trigger = (
    <Trigger className="quiet">
      <SlidersHorizontal />
      <ToolName>Display</ToolName>
    </Trigger>
  );
  return (
    <Dropdown label="Display options" width={440} align="end" trigger={trigger}>
      {() => (
        <div className="stack">
          <div className="pair">
            <SelectField label="Order rows by" choices={ORDERS} {...bind("order")} />
            <SelectField
              label="Collapse data over"
              choices={THRESHOLDS}
              {...bind("collapseBytes")}
            />
            <SegmentedField label="Keys" choices={STYLES} {...bind("keyStyle")} />
            <SegmentedField label="Values" choices={STYLES} {...bind("valueStyle")} />
            <SegmentedField label="Times" choices={TIMES} {...bind("time")} />
            <SegmentedField label="Sizes" choices={SIZES} {...bind("sizes")} />
          </div>
          <fieldset>
            <legend className="field-label">Visible fields</legend>
            <div className="triple">
              {FIELDS.map(([field, label]) => (
                <Check
                  key={field}
                  checked={display.fields.includes(field)}
                  onChange={(checked) => {
                    const others = display.fields.filter((other) => other !== field);
                    useDisplay.setState({ fields: checked ? [...others, field] : others });
                  }}
                >
                  {label}
                </Check>
              ))}
            </div>
          </fieldset>
          <Button className="push" onClick={resetDisplay}>
            Reset to default
          </Button>
        </div>
      )}
    </Dropdown>
  );
}
