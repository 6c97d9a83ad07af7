import { BIGINT, type DataType } from '@planisphere/cascades';
import {
  type Allocator,
  type Cell,
  type ColumnData,
  concatBatches,
  decodeColumn,
  encodeCell,
  type RowBatch,
  takeRows,
} from '@planisphere/runtime';
import { rowsToMove } from './origins.js';
import { presentRows, type StoredCell } from './stored-cell.js';

/** A merge cuts its rows into cells this many times smaller than the largest, so that the next one nearby is cheap. */
const PIECES_A_CELL = 4;

/** A cell that is sorted on a column of numbers, and others of which it takes the rows with `from <= value < to`. */
export interface StrayMerge {
  readonly host: StoredCell;
  readonly strays: readonly StoredCell[];
  readonly column: number;
  readonly from: number;
  readonly to: number;
  readonly types: readonly DataType[];
  readonly committedIds: number;
  readonly cellRows: number;
}

function numbersOf(data: ColumnData): ArrayLike<number> {
  return data.kind === 'numbers' ? data.values : [];
}

function rowsWithin(stored: StoredCell, { column, from, to }: StrayMerge): Int32Array {
  const rows = presentRows(stored);
  const keys = numbersOf(decodeColumn(stored.cell, column, rows));
  return rows.filter((_, index) => keys[index] >= from && keys[index] < to);
}

/** The rows in the order of their keys, of which the first `sortedRows` are in order already. Ties keep their order. */
function mergedOrder(keys: ArrayLike<number>, sortedRows: number): Int32Array {
  const strays = Array.from({ length: keys.length - sortedRows }, (_, stray) => sortedRows + stray);
  strays.sort((left, right) => keys[left] - keys[right]);
  const order = new Int32Array(keys.length);
  for (let next = 0, row = 0, stray = 0; next < order.length; next++) {
    const takesStray = row === sortedRows || (stray < strays.length && keys[strays[stray]] < keys[row]);
    order[next] = takesStray ? strays[stray++] : row++;
  }
  return order;
}

/** The sorted cells that replace the host, or undefined if no stray row belongs in it. */
export function mergeStrays(merge: StrayMerge, allocator: Allocator): Cell[] | undefined {
  const { host, strays, column, types, committedIds, cellRows } = merge;
  const moved = (stored: StoredCell, rows: Int32Array): RowBatch =>
    rowsToMove(stored, types.length, rows, committedIds);
  const incoming = strays
    .map((stored) => moved(stored, rowsWithin(stored, merge)))
    .filter(({ rowCount }) => rowCount > 0);
  if (incoming.length === 0) return undefined;
  const all = concatBatches([moved(host, presentRows(host)), ...incoming]);
  const order = mergedOrder(numbersOf(all.columns[column]), host.liveRows);
  const length = Math.max(1, Math.floor(all.rowCount / Math.ceil(cellRows / PIECES_A_CELL)));
  const boundary = (piece: number): number => Math.floor((piece * all.rowCount) / length);
  return Array.from({ length }, (_, piece) => {
    const rows = takeRows(all, order.subarray(boundary(piece), boundary(piece + 1)));
    return { ...encodeCell(rows, [...types, BIGINT], allocator), userPartition: host.cell.userPartition };
  });
}
