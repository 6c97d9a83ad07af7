import type { ColumnData, DictionaryData, NumberData, RowBatch, TextData } from '@planisphere/database';
import { RandomStream } from './random.js';
import { sliceText, TEXT_LENGTH, type TextPool } from './text-pool.js';

export function numbers(values: Int32Array | Float64Array): NumberData {
  return { kind: 'numbers', values };
}

export function coded(codes: Int32Array, entries: readonly string[]): DictionaryData {
  return { kind: 'dictionary', codes, entries };
}

/**
 * Draws columns for a run of a table's rows. Rows come in groups, such as the lines of an order, and each group uses
 * up the draws of `groupSize` rows however many it has. That is what lets a run start anywhere.
 */
export class RowRange {
  readonly rowCount: number;

  constructor(
    private readonly pool: TextPool,
    readonly groupsBefore: number,
    readonly rowsOfGroups: Int32Array,
    private readonly groupSize: number,
  ) {
    this.rowCount = rowsOfGroups.reduce((sum, rows) => sum + rows, 0);
  }

  /** The rows beneath these ones: at most `groupSize` for each. */
  children(rowsOfGroups: Int32Array, groupSize: number): RowRange {
    return new RowRange(this.pool, this.groupsBefore, rowsOfGroups, groupSize);
  }

  batch(columns: readonly ColumnData[]): RowBatch {
    return { rowCount: this.rowCount, columns };
  }

  /** A column's stream, at the first of these rows. */
  stream(seed: number, drawsPerRow = 1): RandomStream {
    return new RandomStream(seed, this.groupsBefore * this.groupSize * drawsPerRow);
  }

  /** The number of each group, counted from 1. */
  groupNumbers(): Int32Array {
    return this.rowsOfGroups.map((_, group) => this.groupsBefore + group + 1);
  }

  /** Gives each row the value of its group. */
  spread(values: Int32Array): Int32Array {
    const spread = new Int32Array(this.rowCount + this.groupSize);
    for (let group = 0, row = 0; group < values.length; row += this.rowsOfGroups[group++]) {
      for (let slot = 0; slot < this.groupSize; slot++) spread[row + slot] = values[group];
    }
    return spread.subarray(0, this.rowCount);
  }

  /** The place of each row in its group, counted from `first`. */
  slots(first: number): Int32Array {
    const slots = new Int32Array(this.rowCount + this.groupSize);
    for (let group = 0, row = 0; row < this.rowCount; row += this.rowsOfGroups[group++]) {
      for (let slot = 0; slot < this.groupSize; slot++) slots[row + slot] = first + slot;
    }
    return slots.subarray(0, this.rowCount);
  }

  /** Uniform integers, both ends included. Draws that a short group leaves unused are overwritten by the next group. */
  integers(seed: number, low: number, high: number): Int32Array {
    const { rowsOfGroups, groupSize } = this;
    const random = this.stream(seed);
    const values = new Int32Array(this.rowCount + groupSize);
    for (let group = 0, row = 0; group < rowsOfGroups.length; row += rowsOfGroups[group++]) {
      for (let slot = 0; slot < groupSize; slot++) values[row + slot] = random.between(low, high);
    }
    return values.subarray(0, this.rowCount);
  }

  picks(seed: number, entries: readonly string[]): DictionaryData {
    return coded(this.integers(seed, 0, entries.length - 1), entries);
  }

  comments(seed: number, shortest: number, longest: number): TextData {
    const random = this.stream(seed, 2);
    const starts = new Int32Array(this.rowCount);
    const offsets = new Int32Array(this.rowCount + 1);
    let row = 0;
    for (const rows of this.rowsOfGroups) {
      for (const end = row + rows; row < end; row++) {
        starts[row] = random.between(0, TEXT_LENGTH - longest);
        offsets[row + 1] = offsets[row] + random.between(shortest, longest);
      }
      random.skip(2 * (this.groupSize - rows));
    }
    return sliceText(this.pool, starts, offsets);
  }
}
