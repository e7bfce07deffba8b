import { Columns3, Copy, Funnel, FunnelX } from "lucide-react";
import { andAlso, withColumn } from "../kjq/compose";
import { useTab } from "../tabs/Tab";
import { IconButton } from "../ui/Button";
import { copy } from "../ui/toast";

/** Longer values make a filter that nobody can read. */
const MAX_LITERAL = 2000;

interface Props {
  path: string;
  /** The field's value as JSON, if it is a whole scalar. */
  literal: string | undefined;
}

/** Turns a field of the selected record into a filter or a column. */
export function FieldActions({ path, literal }: Props) {
  const tab = useTab();
  const filter = (operator: string) => () => {
    tab.set({ mode: "filter" });
    tab.submit({ filter: andAlso(tab.state.form.filter, `${path} ${operator} ${literal}`) });
  };
  const addColumn = () => {
    tab.edit({ select: withColumn(tab.state.form.select, path) });
    tab.start(tab.isLive, tab.state.selected);
  };
  return (
    <span className="field-actions">
      {literal !== undefined && literal.length <= MAX_LITERAL && (
        <>
          <IconButton label={`Filter on ${path}`} icon={Funnel} onClick={filter("==")} />
          <IconButton label={`Exclude this ${path}`} icon={FunnelX} onClick={filter("!=")} />
        </>
      )}
      <IconButton label={`Add ${path} as a column`} icon={Columns3} onClick={addColumn} />
      <IconButton label="Copy path" icon={Copy} onClick={() => copy(path, path)} />
    </span>
  );
}
