import type { Machine } from '@planisphere/tpch';
import { type Markup, markup } from '../html/markup.js';
import { figure, htmlTable } from '../html/page.js';

/** Text in rows and columns, for a terminal or a page. The first column names the row. */
export interface TextTable {
  readonly headings: readonly string[];
  readonly rows: readonly (readonly string[])[];
}

/** A heading, and what stands under it. */
export type TextColumn<Row> = readonly [string, (row: Row) => string | number | undefined];

/** With about three significant digits. */
export function decimal(value: number): string {
  return Math.abs(value) >= 100 ? figure(value) : value.toFixed(Math.abs(value) >= 10 ? 1 : 2);
}

/** Leaves out the columns that no row fills. */
export function textTable<Row>(columns: readonly TextColumn<Row>[], rows: readonly Row[]): TextTable {
  const filled = columns.filter(([, valueOf]) => rows.some((row) => valueOf(row) !== undefined));
  const textOf = (value: string | number = '-'): string => (typeof value === 'number' ? decimal(value) : value);
  return {
    headings: filled.map(([heading]) => heading),
    rows: rows.map((row) => filled.map(([, valueOf]) => textOf(valueOf(row)))),
  };
}

export function tableMarkup({ headings, rows }: TextTable): Markup {
  const columns = headings.map((heading, index) => ({
    heading,
    cell: (row: readonly string[]) => row[index],
    numeric: index > 0,
  }));
  return markup`<div class="wide">${htmlTable(columns, rows)}</div>`;
}

export function machineText({ processor, cores, platform, node }: Machine): string {
  return `${processor}, ${cores} cores, ${platform}, Node ${node}`;
}
