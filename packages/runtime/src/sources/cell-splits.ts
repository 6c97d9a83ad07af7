import { type Column, constantValue, ROW_ID, type ScanOperator } from '@planisphere/cascades';
import { hasBit } from '../cells/bitmap.js';
import type { TableCell } from '../cells/cell.js';
import { bitmapAt } from '../cells/decode-cell.js';
import type { SplitBounds, TableSplit } from './split-table.js';

type Reads = readonly { readonly column: Column; readonly position: number }[];

/** A cell as a split whose columns are those that a scan reads, in that order. */
export interface CellSplit extends TableSplit {
  readonly stored: TableCell;
}

function boundsOf({ cell, firstRowId }: TableCell, { column: { type }, position }: Reads[number]): SplitBounds {
  if (position === ROW_ID) return { min: firstRowId, max: firstRowId + cell.rowCount, nullCount: 0 };
  const column = cell.columns[position];
  const nullCount = column.validity === undefined ? 0 : undefined;
  // An infinite bound may stand for a NaN, which is greater still.
  if (column.kind !== 'numbers' || type.kind === 'boolean' || !Number.isFinite(column.max)) return { nullCount };
  return { min: column.min, max: column.max, nullCount };
}

export function splitOfCell(stored: TableCell, reads: Reads): CellSplit {
  return { stored, rowCount: stored.cell.rowCount, file: 0, columns: reads.map((read) => boundsOf(stored, read)) };
}

/** The split without its deleted rows. */
export function liveSplit(split: CellSplit): CellSplit {
  const live = bitmapAt(split.stored.live, split.rowCount);
  if (!live) return split;
  let rowCount = 0;
  for (let row = 0; row < split.rowCount; row++) if (hasBit(live, row)) rowCount++;
  return { ...split, rowCount };
}

/** Drops the cells whose range lacks a number that a condition asks for. It is all that a lookup spends on most cells. */
export function cellsWithKeys(cells: readonly TableCell[], { conditions, reads }: ScanOperator): readonly TableCell[] {
  return conditions.reduce((kept, condition) => {
    if (condition.kind !== 'comparison' || condition.operator !== '=') return kept;
    const { left, right } = condition;
    const read = left.kind === 'column' ? reads.find(({ column }) => column.id === left.id) : undefined;
    const key = right.kind === 'constant' ? constantValue(right) : undefined;
    if (!read || typeof key !== 'number' || Number.isNaN(key)) return kept;
    return kept.filter(({ cell }) => {
      const column = cell.columns[read.position];
      return column?.kind !== 'numbers' || (column.min <= key && key <= column.max);
    });
  }, cells);
}
