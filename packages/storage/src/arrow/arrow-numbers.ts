import { divideFlooring, type Integer, multiplyIntegers, toInteger } from '@planisphere/cascades';
import type { ColumnData } from '@planisphere/runtime';
import { columnOfInt64s, int64At, IntegerColumn } from '../columns/integer-column.js';

/** Microseconds in a second, a millisecond, a microsecond and a nanosecond, by Arrow's `TimeUnit`, as fractions. */
export const MICROS_IN_UNIT = [
  [1_000_000, 1],
  [1000, 1],
  [1, 1],
  [1, 1000],
] as const;

/** The integer of `width` words that starts at word `at`, in two's complement with the lowest word first. */
export function integerAt(words: Int32Array, at: number, width: number): Integer {
  const [low, high] = [words[at] >>> 0, width > 1 ? words[at + 1] : words[at] >> 31];
  let isShort = Math.abs(high) < 2 ** 21;
  for (let word = 2; word < width; word++) isShort &&= words[at + word] === high >> 31;
  if (isShort) return high * 2 ** 32 + low;
  let value = BigInt(words[at + width - 1]);
  for (let word = width - 2; word >= 0; word--) value = (value << 32n) | BigInt(words[at + word] >>> 0);
  return toInteger(value);
}

export function signedIntegers(words: Int32Array, count: number, width: number): ColumnData {
  if (width === 1) return { kind: 'numbers', values: words };
  if (width === 2) return columnOfInt64s(words, count);
  const column = new IntegerColumn(count);
  for (let row = 0; row < count; row++) column.set(row, integerAt(words, width * row, width));
  return column.finish();
}

export function unsignedInt64s(words: Int32Array, count: number): ColumnData {
  const column = new IntegerColumn(count);
  for (let row = 0; row < count; row++) column.setWords(row, words[2 * row + 1] >>> 0, words[2 * row] >>> 0);
  return column.finish();
}

/** 64-bit integers, each multiplied and then divided, rounding down. */
export function scaledInt64s(
  words: Int32Array,
  count: number,
  [multiplier, divisor]: readonly [number, number],
): ColumnData {
  if (multiplier === divisor) return columnOfInt64s(words, count);
  const column = new IntegerColumn(count);
  for (let row = 0; row < count; row++) {
    const value = int64At(words, row);
    // Long division by halves keeps nanoseconds since 1970, which are past 2^53, within doubles.
    const upper = Math.floor(words[2 * row + 1] / divisor);
    const rest = (words[2 * row + 1] - upper * divisor) * 2 ** 32 + (words[2 * row] >>> 0);
    const scaled = divisor === 1 ? value * multiplier : upper * 2 ** 32 + Math.floor(rest / divisor);
    if (Math.abs(scaled) <= Number.MAX_SAFE_INTEGER && divisor <= 2 ** 20) column.set(row, scaled);
    else column.set(row, divideFlooring(multiplyIntegers(integerAt(words, 2 * row, 2), multiplier), divisor));
  }
  return column.finish();
}

/** Months, days and microseconds from each row's `width` words. */
export function intervals(
  count: number,
  width: number,
  partsAt: (at: number) => readonly [number, number, Integer],
): ColumnData {
  const values = new Float64Array(3 * count);
  for (let row = 0; row < count; row++) {
    const [months, days, micros] = partsAt(width * row);
    if (typeof micros !== 'number') throw new Error('an interval is out of range');
    values.set([months, days, micros], 3 * row);
  }
  return { kind: 'triples', values };
}
