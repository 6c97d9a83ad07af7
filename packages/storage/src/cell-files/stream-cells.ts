import { ROW_ID } from '@planisphere/cascades';
import { type Allocator, type ColumnData, decodeColumn, type RowBatch, type TableCell } from '@planisphere/runtime';
import { presentRows } from '../tables/stored-cell.js';
import { loadCell } from './read-cell-file.js';

export interface CellScan {
  readonly stored: TableCell;
  readonly positions: readonly number[];
}

/** A `SplitReader` of a cell's live rows. */
export async function* streamCell(
  { stored, positions }: CellScan,
  _meter: unknown,
  scratch: Allocator,
): AsyncIterable<RowBatch> {
  const cell = await loadCell(stored.cell, scratch, positions);
  const rows = presentRows(stored);
  const columnOf = (position: number): ColumnData =>
    position === ROW_ID
      ? { kind: 'numbers', values: new Float64Array(rows).map((row) => stored.firstRowId + row) }
      : decodeColumn(cell, position, rows);
  yield { rowCount: rows.length, columns: positions.map(columnOf) };
}
