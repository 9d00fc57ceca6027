import { ArrowDown, ArrowUp } from "lucide-preact";
import type { ComponentChildren } from "preact";
import { useState } from "preact/hooks";
import { common } from "../i18n/common";
import { byName } from "../i18n/format";

export interface Column<T> {
  /** An empty title is for a column of buttons. */
  title: string;
  /** Shown in place of the title. */
  head?: ComponentChildren;
  cell: (row: T) => ComponentChildren;
  numeric?: boolean;
  /** Left out at phone width. */
  minor?: boolean;
  /** A CSS width. */
  width?: string;
  /** Makes the column sortable, by this value. */
  sort?: (row: T) => number | string;
  /** Its cell in the row of totals. */
  total?: ComponentChildren;
}

interface TableProps<T> {
  /** Its name for a screen reader. */
  label: string;
  columns: (Column<T> | false)[];
  rows: readonly T[];
  rowKey: (row: T) => string;
  rowClass?: (row: T) => string | undefined;
  /** Shown in place of a table without rows. */
  empty?: ComponentChildren;
  /** Scrolls within itself and draws only the rows in sight, for thousands. Rows are one line high. */
  windowed?: boolean;
}

const rowHeight = 41; // As .windowed has it.
const spareRows = 10;

const compare = (a: number | string, b: number | string) =>
  typeof a === "number" && typeof b === "number" ? a - b : byName(String(a), String(b));

export function Table<T>({ label, columns: given, rows, rowKey, rowClass, empty, windowed }: TableProps<T>) {
  const [order, setOrder] = useState({ column: -1, sign: 1 });
  const [top, setTop] = useState(0);
  if (rows.length === 0 && empty) return <>{empty}</>;

  const columns = given.filter((c) => c !== false);
  const key = columns[order.column]?.sort;
  const sorted = key ? rows.toSorted((a, b) => order.sign * compare(key(a), key(b))) : rows;
  const count = windowed ? Math.ceil(innerHeight / rowHeight) + 2 * spareRows : rows.length;
  const first = Math.max(0, Math.min(top - spareRows, rows.length - count));
  const classOf = (c: Column<T>) =>
    [c.numeric && "numeric", c.minor && "minor", !c.title && "buttons"].filter(Boolean).join(" ") || undefined;
  const spacer = (n: number) => n > 0 && <tr aria-hidden="true" style={{ height: `${n * rowHeight}px` }} />;

  return (
    <div
      class={windowed ? "table windowed" : "table"}
      onScroll={(e) => windowed && setTop(Math.floor(e.currentTarget.scrollTop / rowHeight))}
    >
      <table aria-label={label} aria-rowcount={windowed ? rows.length + 1 : undefined}>
        <thead>
          <tr>
            {columns.map((c, i) => {
              const sign = order.column === i ? order.sign : 0;
              return (
                <th
                  key={i}
                  scope="col"
                  class={classOf(c)}
                  style={{ width: c.width }}
                  aria-sort={sign ? (sign > 0 ? "ascending" : "descending") : undefined}
                >
                  {c.sort ? (
                    <button type="button" onClick={() => setOrder({ column: i, sign: -sign || (c.numeric ? -1 : 1) })}>
                      {c.title}
                      {sign !== 0 && (sign > 0 ? <ArrowUp /> : <ArrowDown />)}
                    </button>
                  ) : (
                    (c.head ?? (c.title || <span class="unseen">{common.actions}</span>))
                  )}
                </th>
              );
            })}
          </tr>
        </thead>
        <tbody>
          {spacer(first)}
          {sorted.slice(first, first + count).map((row, n) => (
            <tr key={rowKey(row)} class={rowClass?.(row)} aria-rowindex={windowed ? first + n + 2 : undefined}>
              {columns.map((c, i) => (
                <td key={i} class={classOf(c)}>
                  {c.cell(row)}
                </td>
              ))}
            </tr>
          ))}
          {spacer(rows.length - first - count)}
        </tbody>
        {columns.some((c) => c.total !== undefined) && (
          <tfoot>
            <tr>
              {columns.map((c, i) => (
                <td key={i} class={classOf(c)}>
                  {c.total}
                </td>
              ))}
            </tr>
          </tfoot>
        )}
      </table>
    </div>
  );
}
