import type { Integer } from '@planisphere/cascades';
import { type ColumnData, writeWide } from '@planisphere/runtime';

const WORD = 2 ** 32;

/** The 64-bit integer at `index` of little-endian words, as the nearest double. */
export function int64At(words: Int32Array, index: number): number {
  return words[2 * index + 1] * WORD + (words[2 * index] >>> 0);
}

/** Exact integers, which take one double each until one of them is past 2^53. Set each row once, in order. */
export class IntegerColumn {
  private values: Float64Array;
  private width = 1;

  constructor(private readonly rowCount: number) {
    this.values = new Float64Array(rowCount);
  }

  set(row: number, value: Integer): void {
    if (typeof value === 'number') this.values[this.width * row] = value;
    else writeWide(this.widened(), 3 * row, value);
  }

  /** Sets `high * 2^32 + low`, where `high` has the sign and `low` has none. */
  setWords(row: number, high: number, low: number): void {
    const value = high * WORD + low;
    if (Math.abs(value) <= Number.MAX_SAFE_INTEGER) return this.set(row, value);
    const middle = Math.trunc((high < 0 && low > 0 ? high + 1 : high) / 2 ** 16);
    const parts = this.widened();
    parts[3 * row] = (high - middle * 2 ** 16) * WORD + low;
    parts[3 * row + 1] = middle;
  }

  finish(): ColumnData {
    return { kind: this.width === 1 ? 'numbers' : 'triples', values: this.values };
  }

  private widened(): Float64Array {
    if (this.width === 3) return this.values;
    const parts = new Float64Array(3 * this.rowCount);
    for (let row = 0; row < this.rowCount; row++) parts[3 * row] = this.values[row];
    this.width = 3;
    return (this.values = parts);
  }
}

/** The low words of 64-bit integers, if all of them fit in 32 bits. */
export function narrowInt64s(words: Int32Array, count: number): Int32Array | undefined {
  const values = new Int32Array(count);
  for (let row = 0; row < count; row++) {
    values[row] = words[2 * row];
    if (words[2 * row + 1] !== words[2 * row] >> 31) return undefined;
  }
  return values;
}

/** A column of signed 64-bit integers, given as pairs of words with the low one first. */
export function columnOfInt64s(words: Int32Array, count: number): ColumnData {
  const values = narrowInt64s(words, count);
  if (values) return { kind: 'numbers', values };
  const column = new IntegerColumn(count);
  for (let row = 0; row < count; row++) column.setWords(row, words[2 * row + 1], words[2 * row] >>> 0);
  return column.finish();
}
