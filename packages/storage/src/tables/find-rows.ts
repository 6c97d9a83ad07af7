import { ROW_ID, type SourceColumn, type Value } from '@planisphere/cascades';
import { bitmapAt, cellValueReader, hasBit, MAX_CELL_ROWS, numbersAt, rowCountOf } from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { lastAtMost, type StoredCell } from './stored-cell.js';
import type { TableVersion } from './table-version.js';

/** Unsorted values are searched one by one, on the caller's thread. */
const MAX_SEARCHED_ROWS = 4 * MAX_CELL_ROWS;

/** A column of exact numbers, by its position, and a value of it. */
export interface Equality {
  readonly position: number;
  readonly value: number;
}

/** The live rows that hold the value, or a NULL if it is 0. It stops once it has too many. */
function rowsHolding({ cell, live }: StoredCell, { position, value }: Equality, most: number): number[] {
  const column = cell.columns[position];
  if (column.kind !== 'numbers') return [];
  const values = numbersAt(column.values, column.width, cell.rowCount);
  const [bitmap, rows]: [Uint8Array | undefined, number[]] = [bitmapAt(live, cell.rowCount), []];
  const [start, end] = column.sorted
    ? [lastAtMost(values, value - 1), lastAtMost(values, value) + 1]
    : [0, values.length];
  for (let row = start; row < end && rows.length <= most; row++) {
    if (values[row] === value && (!bitmap || hasBit(bitmap, row))) rows.push(row);
  }
  return rows;
}

/** Some columns of the rows that may meet an equality, unless they are many or would take long to find. */
export async function findRows(
  { partitions }: TableVersion,
  equality: Equality,
  columns: readonly SourceColumn[],
  most: number,
  jobs: JobRunner,
): Promise<Value[][] | undefined> {
  const { position, value } = equality;
  const candidates: StoredCell[] = [];
  for (const cells of partitions) {
    for (const stored of cells) {
      const column = stored.cell.columns[position];
      if (column.kind !== 'numbers') return undefined;
      if (column.min <= value && value <= column.max) candidates.push(stored);
    }
  }
  if (rowCountOf(candidates.map(({ cell }) => cell)) > MAX_SEARCHED_ROWS) return undefined;
  const found = await jobs.withColumns(candidates, [position], (cells) =>
    cells.map((stored) => rowsHolding(stored, equality, most)),
  );
  if (found.flat().length > most) return undefined;
  const rowsByCell = found.filter(({ length }) => length > 0);
  const holders = candidates.filter((_, index) => found[index].length > 0);
  const positions = columns.flatMap((column) => (column.position === ROW_ID ? [] : column.position));
  return jobs.withColumns(holders, positions, (cells) =>
    cells.flatMap(({ cell, firstRowId }, index) => {
      const readers = columns.map(({ column, position }) =>
        position === ROW_ID ? (row: number) => firstRowId + row : cellValueReader(cell, position, column.type),
      );
      return rowsByCell[index].map((row) => readers.map((read) => read(row)));
    }),
  );
}
