import { type DataType, isFloatType } from '@planisphere/cascades';
import { allRows, numbersAt, type TableCell } from '@planisphere/runtime';
import { hashColumn, hashTexts } from '../tables/row-hashes.js';
import { presentRows, rangeOf } from '../tables/stored-cell.js';
import { DistinctSketch } from './sketch.js';

/** Integers within a range this wide are counted exactly, in a bitmap. */
const MAX_BITMAP_BITS = 2 ** 28;
const MAX_BITS_A_ROW = 256;

export interface ValueCounts {
  /** The live rows that are not NULL. */
  readonly present: number;
  readonly distinct: number;
}

function markValues(seen: Int32Array, values: ArrayLike<number>, rows: Int32Array, min: number): number {
  let marked = 0;
  for (let i = 0; i < rows.length; i++) {
    const bit = (values[rows[i]] - min) | 0;
    const word = seen[bit >> 5];
    marked += ~(word >> (bit & 31)) & 1;
    seen[bit >> 5] = word | (1 << (bit & 31));
  }
  return marked;
}

/** Counts the values of a column, a cell at a time. */
export interface ValueCounter {
  add(stored: TableCell): void;
  counts(): ValueCounts;
}

function bitmapCounter(position: number, min: number, max: number): ValueCounter {
  const seen = new Int32Array(min > max ? 0 : ((max - min) >> 5) + 1);
  let [present, distinct] = [0, 0];
  return {
    add(stored) {
      const column = stored.cell.columns[position];
      if (column.kind !== 'numbers') return;
      const rows = presentRows(stored, [position]);
      present += rows.length;
      distinct += markValues(seen, numbersAt(column.values, column.width, stored.cell.rowCount), rows, min);
    },
    counts: () => ({ present, distinct }),
  };
}

function sketchCounter(position: number, type: DataType): ValueCounter {
  const sketch = new DistinctSketch();
  let present = 0;
  return {
    add(stored) {
      const column = stored.cell.columns[position];
      const rows = presentRows(stored, [position]);
      present += rows.length;
      const usesEveryEntry = column.kind === 'dictionary' && stored.live === undefined && rows.length > 0;
      if (usesEveryEntry) sketch.add(hashTexts(column.entries, column.size), allRows(column.size));
      else sketch.add(hashColumn(stored.cell, position, type), rows);
    },
    counts: () => ({ present, distinct: Math.min(present, Math.round(sketch.estimate())) }),
  };
}

/** For cells that need not be loaded yet. The distinct count is exact for dense integers, and otherwise from a sketch. */
export function counterFor(cells: readonly TableCell[], position: number, type: DataType): ValueCounter {
  const { min, max } = rangeOf(cells, position);
  const rows = cells.reduce((sum, { cell }) => sum + cell.rowCount, 0);
  const isDense = !isFloatType(type) && max - min < Math.min(MAX_BITMAP_BITS, MAX_BITS_A_ROW * rows);
  return isDense ? bitmapCounter(position, min, max) : sketchCounter(position, type);
}
