import type { Scan } from '../algebra/logical-plan.js';

/** Rough nanoseconds to decode a row of a file: for the row as a whole, and for each column that is read. */
const DECODING: Readonly<Record<string, { readonly row: number; readonly column: number }>> = {
  arrow: { row: 0, column: 2 },
  parquet: { row: 0, column: 5 },
  orc: { row: 0, column: 15 },
  csv: { row: 100, column: 20 },
  json: { row: 400, column: 30 },
};

/** What a scan pays on top of one of memory, if its table lies in files. */
export function decodingCost({ table, columns }: Scan, rows: number): number {
  const costs = table.files?.format === undefined ? undefined : DECODING[table.files.format];
  return costs && columns.length > 0 ? rows * (costs.row + costs.column * columns.length) : 0;
}
