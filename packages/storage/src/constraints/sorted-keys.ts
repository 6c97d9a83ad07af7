import type { DataType } from '@planisphere/cascades';
import { type Cell, type NumberArray, numbersAt } from '@planisphere/runtime';
import { hashRows } from '../tables/row-hashes.js';
import { isSorted } from '../tables/stored-cell.js';
import type { KeyedCells } from './key-index.js';

/** Comparing every pair is faster than a hash table for up to this many rows. */
const MAX_RUN_ROWS = 64;

/** The columns' numbers, if all are numbers and none is NULL. */
function numbersOf(cell: Cell, columns: readonly number[]): NumberArray[] | undefined {
  const arrays = columns.flatMap((position) => {
    const column = cell.columns[position];
    return column.kind === 'numbers' && column.validity === undefined
      ? [numbersAt(column.values, column.width, cell.rowCount)]
      : [];
  });
  return arrays.length === columns.length ? arrays : undefined;
}

/** Whether each key is greater than the one before it, column by column. */
function ascendsStrictly({ cells, columns }: KeyedCells): boolean {
  const previous = new Float64Array(columns.length).fill(-Infinity);
  for (const { cell } of cells) {
    const arrays = numbersOf(cell, columns);
    if (!arrays) return false;
    for (let row = 0; row < cell.rowCount; row++) {
      let i = 0;
      while (i < arrays.length && arrays[i][row] === previous[i]) i++;
      if (i === arrays.length || !(arrays[i][row] > previous[i])) return false;
      for (; i < arrays.length; i++) previous[i] = arrays[i][row];
    }
  }
  return true;
}

/** Whether the rows that share a value of the sorted column are few, and all have different hashes. */
function differsWithinRuns({ cells, columns }: KeyedCells, types: readonly DataType[], sorted: number): boolean {
  const run = new Int32Array(MAX_RUN_ROWS);
  let runRows = 0;
  let runValue = NaN;
  for (const { cell } of cells) {
    const [values] = numbersOf(cell, [sorted]) ?? [];
    const hashes = hashRows(cell, columns, types);
    for (let row = 0; row < cell.rowCount; row++) {
      if (values[row] !== runValue) runRows = 0;
      if (runRows === MAX_RUN_ROWS) return false;
      for (let i = 0; i < runRows; i++) if (run[i] === hashes[row]) return false;
      runValue = values[row];
      run[runRows++] = hashes[row];
    }
  }
  return true;
}

/** Proves in one pass, from the order of the rows, that no key repeats. False means that it is not known. */
export function isUniqueByOrder(keyed: KeyedCells, types: readonly DataType[]): boolean {
  return (
    ascendsStrictly(keyed) ||
    keyed.columns.some((position) => isSorted(keyed.cells, position) && differsWithinRuns(keyed, types, position))
  );
}
