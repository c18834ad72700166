import "./table.css";
import type { ComponentChildren } from "preact";

export interface Column<Row> {
  title: string;
  cell(row: Row): ComponentChildren;
  /** In pixels. Columns without one share the rest. */
  width?: number;
  /** Aligns numbers and buttons to the right. */
  end?: boolean;
  /** Leaves the column out on a narrow screen. */
  minor?: boolean;
  /** Keeps the title for screen readers alone. */
  untitled?: boolean;
}

interface Props<Row> {
  label: string;
  columns: Column<Row>[];
  rows: Row[];
  keyOf(row: Row): string | number;
}

export function Table<Row>({ label, columns, rows, keyOf }: Props<Row>) {
  return (
    <div class="table card">
      <table aria-label={label}>
        <thead>
          <tr>
            {columns.map((c) => (
              <th key={c.title} style={{ width: c.width }} data-end={c.end} data-minor={c.minor}>
                <span class={c.untitled ? "unseen" : undefined}>{c.title}</span>
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {rows.map((row) => (
            <tr key={keyOf(row)}>
              {columns.map((c) => (
                <td key={c.title} data-end={c.end} data-minor={c.minor}>
                  {c.cell(row)}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </div>
  );
}
