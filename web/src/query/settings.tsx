// The smaller chips under the query bar.
import { errorText } from "../api/http";
import { KjqInput } from "../kjq/KjqInput";
import { classes } from "../lib/classes";
import { bytes, whole } from "../lib/numbers";
import { useLayout } from "../shell/layout";
import { Check, SelectField } from "../ui/fields";
import { Message } from "../ui/messages";
import { Chip, Menu, MenuItem } from "../ui/overlays";
import { BLANK } from "./form";
import { Setting } from "./Setting";
import { useErrors, useForm } from "./useErrors";

const ORDERS = [
  ["newest", "Newest first"],
  ["oldest", "Oldest first"],
] as const;

const ISOLATIONS = [
  ["committed", "Committed records only"],
  ["uncommitted", "Also aborted and pending records"],
] as const;

const numbers = (values: number[], label: (value: number) => string, zero?: string) => [
  ...(zero ? [[0, zero] as const] : []),
  ...values.map((value) => [value, label(value)] as const),
];

const PAGE_SIZES = numbers([20, 100, 200, 500, 1e3, 2e3, 5e3, 1e4, 5e4, 1e5, 2e5], whole);
const TRIMS = numbers([1e3, 2e4, 5e4, 1e5, 2e5, 5e5, 1e6, 5e6, 1e7, 2e7], bytes);
const RESULT_LIMITS = numbers(
  [1e3, 1e4, 5e4, 1e5, 2e5],
  (most) => `Up to ${whole(most)} matches`,
  "No",
);
const SCAN_LIMITS = numbers(
  [1e3, 1e4, 1e5, 1e6, 1e7, 1e8, 1e9],
  (most) => `${whole(most)} records`,
  "None",
);

export function OrderSetting({ live }: { live: boolean }) {
  const { tab, form } = useForm();
  const order = live ? "newest" : form.order;
  const value = ORDERS.find(([choice]) => choice === order)?.[1] ?? order;
  return (
    <Menu
      trigger={<Chip name="Order" value={value} changed={order !== BLANK.order} disabled={live} />}
    >
      {ORDERS.map(([choice, label]) => (
        <MenuItem
          key={choice}
          label={label}
          chosen={choice === order}
          onAction={() => tab.submit({ order: choice })}
        />
      ))}
    </Menu>
  );
}

export function ColumnSetting() {
  const { tab, form } = useForm();
  const error = useErrors().select;
  return (
    <Setting name="Columns" value={form.select} fields={["select"]} width={520}>
      {(apply) => (
        <div className="field">
          <span className="field-label">Columns</span>
          <div className={classes("query-box", error && "invalid")}>
            <KjqInput
              label="Column expressions"
              example=".value.id, total: .value.price * .value.qty"
              value={form.select}
              error={error}
              takesFocus
              onChange={(select) => tab.edit({ select })}
              onSubmit={apply}
            />
          </div>
          <p className={error ? "field-error" : "field-hint"} aria-live="polite">
            {error ? (
              <Message text={errorText(error)} />
            ) : (
              "kJQ expressions between commas, each with an optional label."
            )}
          </p>
        </div>
      )}
    </Setting>
  );
}

export function MoreSettings() {
  const { bind } = useForm();
  const collapses = useLayout((layout) => layout.collapseAfterSearch);
  const fields = ["limit", "trim", "result_limit", "scan_limit", "isolation"] as const;
  return (
    <Setting name="Options" fields={fields} width={440}>
      {() => (
        <>
          <div className="pair">
            <SelectField
              label="Page size"
              hint="Also the size of a live table"
              choices={PAGE_SIZES}
              {...bind("limit")}
            />
            <SelectField
              label="Trim keys and values at"
              hint="Filters see the whole record"
              choices={TRIMS}
              {...bind("trim")}
            />
            <SelectField
              label="Continue by itself"
              choices={RESULT_LIMITS}
              {...bind("result_limit")}
            />
            <SelectField label="Scan limit" choices={SCAN_LIMITS} {...bind("scan_limit")} />
          </div>
          <SelectField label="Transactions" choices={ISOLATIONS} {...bind("isolation")} />
          <Check
            checked={collapses}
            onChange={(collapseAfterSearch) => useLayout.setState({ collapseAfterSearch })}
          >
            Collapse the form after a search
          </Check>
        </>
      )}
    </Setting>
  );
}
