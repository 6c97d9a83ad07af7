import {
  type Address,
  allRows,
  bitmapAt,
  type Cell,
  hasBit,
  NOT_LOADED,
  type TableCell,
  textAt,
} from '@planisphere/runtime';

export interface StoredCell extends TableCell {
  readonly liveRows: number;
  /** Once an update has replaced columns, the block that holds each column. */
  readonly columnBlocks?: readonly Address[];
}

/** The cells of each partition. */
export type Partitions<Item = StoredCell> = readonly (readonly Item[])[];

export function liveRowCount(cells: readonly StoredCell[]): number {
  return cells.reduce((sum, { liveRows }) => sum + liveRows, 0);
}

function rowsWithBit(rows: Int32Array, bitmap: Uint8Array): Int32Array {
  const kept = new Int32Array(rows.length);
  let count = 0;
  for (let i = 0; i < rows.length; i++) if (hasBit(bitmap, rows[i])) kept[count++] = rows[i];
  return kept.subarray(0, count);
}

/** The rows that are not deleted, and have no NULL in any of the given columns. */
export function presentRows({ cell, live }: TableCell, columns: readonly number[] = []): Int32Array {
  let rows = allRows(cell.rowCount);
  for (const address of [live, ...columns.map((position) => cell.columns[position].validity)]) {
    const bitmap = bitmapAt(address, cell.rowCount);
    if (bitmap) rows = rowsWithBit(rows, bitmap);
  }
  return rows;
}

/** The blocks of memory that a cell needs. */
export function blocksOf({ cell, live, columnBlocks }: StoredCell): Address[] {
  return [...new Set(columnBlocks ?? [cell.block]), live ?? NOT_LOADED].filter((block) => block !== NOT_LOADED);
}

/** The bytes of a column's values. Those of a dictionary are estimated from its average entry. */
export function columnBytes({ columns, rowCount }: Cell, position: number): number {
  const column = columns[position];
  const filedTextBytes = column.file?.arrays.at(-1)?.[2];
  switch (column.kind) {
    case 'numbers':
      return rowCount * column.width;
    case 'triples':
      return rowCount * 24;
    case 'text':
      return filedTextBytes ?? textAt(column, rowCount).bytes.length;
    case 'dictionary':
      return (rowCount * (filedTextBytes ?? textAt(column.entries, column.size).bytes.length)) / column.size;
  }
}

export function cellBytes({ cell }: Pick<TableCell, 'cell'>): number {
  return cell.columns.reduce((sum, _, position) => sum + columnBytes(cell, position), 0);
}

/** The least and greatest value of a column of numbers, deleted rows included. Other columns are unbounded. */
export function rangeOf(cells: readonly TableCell[], position: number): { min: number; max: number } {
  let [min, max] = [Infinity, -Infinity];
  for (const { cell } of cells) {
    const column = cell.columns[position];
    if (column.kind !== 'numbers') return { min: -Infinity, max: Infinity };
    min = Math.min(min, column.min);
    max = Math.max(max, column.max);
  }
  return { min, max };
}

/** For how many cells, from the first, a column never descends and has no NULL. */
export function sortedLength(cells: readonly TableCell[], position: number): number {
  let [length, previous] = [0, -Infinity];
  for (const { cell } of cells) {
    const column = cell.columns[position];
    if (column.kind !== 'numbers' || !column.sorted || column.min < previous) break;
    length++;
    previous = column.max;
  }
  return length;
}

export function isSorted(cells: readonly TableCell[], position: number): boolean {
  return sortedLength(cells, position) === cells.length;
}

/** The last position in an ascending list whose value is at most `value`. */
export function lastAtMost(ascending: ArrayLike<number>, value: number): number {
  let [low, high] = [0, ascending.length - 1];
  while (low < high) {
    const middle = (low + high + 1) >> 1;
    if (ascending[middle] <= value) low = middle;
    else high = middle - 1;
  }
  return low;
}
