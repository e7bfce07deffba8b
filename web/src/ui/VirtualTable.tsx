import type { ReactNode } from "react";
import { useVirtual } from "./useVirtual";

const ROW_HEIGHT = 26;

export interface TableColumn<T> {
  label: string;
  /** Columns hold numbers unless this is set. */
  isText?: boolean;
  title?: string;
  cell: (item: T) => ReactNode;
}

interface Props<T> {
  label: string;
  columns: TableColumn<T>[];
  items: readonly T[];
}

/** A table of facts that stays quick with thousands of rows. */
export function VirtualTable<T>({ label, columns, items }: Props<T>) {
  // The header takes the place of one more row.
  const { ref, indexes } = useVirtual(items.length + 1, ROW_HEIGHT);
  const shown = indexes.filter((index) => index < items.length);
  const above = shown[0] ?? 0;
  const spacer = (rows: number) => rows > 0 && <tr style={{ height: rows * ROW_HEIGHT }} />;
  return (
    // biome-ignore lint/a11y/noNoninteractiveTabindex: it scrolls, so keys must reach it
    <section ref={ref} className="table-frame" aria-label={label} tabIndex={0}>
      <table className="table" aria-rowcount={items.length + 1}>
        <thead>
          <tr>
            {columns.map(({ label, title, isText }) => (
              <th key={label} className={isText ? "text" : undefined} title={title}>
                {label}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {spacer(above)}
          {shown.map((index) => (
            <tr key={index} aria-rowindex={index + 2}>
              {columns.map(({ label, isText, cell }) => (
                <td key={label} className={isText ? "text" : undefined}>
                  {cell(items[index] as T)}
                </td>
              ))}
            </tr>
          ))}
          {spacer(items.length - above - shown.length)}
        </tbody>
      </table>
    </section>
  );
}
