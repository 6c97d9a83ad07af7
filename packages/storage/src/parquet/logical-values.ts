import { type Integer, toInteger } from '@planisphere/cascades';
import { bufferOf, type ColumnData, columnFromValues, type TextData, viewOf } from '@planisphere/runtime';
import { parseFloat16 } from 'hyparquet/src/convert.js';
import { byteaOf, checkedText } from '../columns/byte-strings.js';
import { columnOfInt64s, int64At, IntegerColumn } from '../columns/integer-column.js';
import type { LeafType } from './leaf-types.js';

/** Values as the PLAIN encoding has them: end to end if their width is fixed, and a boolean to a byte. */
export type StoredValues = Uint8Array | TextData;

const JULIAN_DAY_OF_1970 = 2_440_588;
const MICROSECONDS_A_DAY = 86_400e6;
const WORD = 2 ** 32;

function aligned(bytes: Uint8Array, width: number): [ArrayBufferLike, number, number] {
  const { buffer, byteOffset, length } = bytes.byteOffset % width === 0 ? bytes : new Uint8Array(bytes);
  return [buffer, byteOffset, length / width];
}

function wordsOf(bytes: Uint8Array): Int32Array {
  return new Int32Array(...aligned(bytes, 4));
}

function numbers(values: Int32Array | Float64Array): ColumnData {
  return { kind: 'numbers', values };
}

function integers(count: number, valueAt: (row: number) => Integer): ColumnData {
  const column = new IntegerColumn(count);
  for (let row = 0; row < count; row++) column.set(row, valueAt(row));
  return column.finish();
}

function fromInt32(words: Int32Array, { meaning }: LeafType): ColumnData {
  if (meaning === 'unsigned') return numbers(new Float64Array(words).map((word) => word >>> 0));
  return numbers(meaning === 'millis' ? new Float64Array(words).map((millis) => 1000 * millis) : words);
}

/** Rounds down, and stays exact where a double could not hold the nanoseconds. */
function microsOfNanos(high: number, low: number): number {
  const thousands = Math.floor(high / 1000);
  return thousands * WORD + Math.floor(((high - 1000 * thousands) * WORD + (low >>> 0)) / 1000);
}

function fromInt64(words: Int32Array, { meaning }: LeafType): ColumnData {
  const count = words.length / 2;
  const exactAt = (row: number): bigint => (BigInt(words[2 * row + 1]) << 32n) + BigInt(words[2 * row] >>> 0);
  switch (meaning) {
    case 'unsigned': {
      const column = new IntegerColumn(count);
      for (let row = 0; row < count; row++) column.setWords(row, words[2 * row + 1] >>> 0, words[2 * row] >>> 0);
      return column.finish();
    }
    case 'millis':
      return integers(count, (row) => {
        const micros = 1000 * int64At(words, row);
        return Number.isSafeInteger(micros) ? micros : toInteger(1000n * exactAt(row));
      });
    case 'nanos':
      return integers(count, (row) => {
        const micros = microsOfNanos(words[2 * row + 1], words[2 * row]);
        return Number.isSafeInteger(micros) ? micros : toInteger(exactAt(row) / 1000n);
      });
    default:
      return columnOfInt64s(words, count);
  }
}

/** Nanoseconds into the day, and then the Julian day. Spark lets far dates wrap round in 64 bits. */
function fromInt96(words: Int32Array): ColumnData {
  return integers(words.length / 3, (row) => {
    const [time, day] = [microsOfNanos(words[3 * row + 1], words[3 * row]), words[3 * row + 2] - JULIAN_DAY_OF_1970];
    const start = day * MICROSECONDS_A_DAY;
    if (Number.isSafeInteger(start) && Number.isSafeInteger(start + time)) return start + time;
    return toInteger(BigInt.asIntN(64, BigInt(day) * BigInt(MICROSECONDS_A_DAY) + BigInt(time)));
  });
}

/** Big-endian and signed. */
function unscaledAt({ offsets, bytes }: TextData, row: number): Integer {
  const [start, end] = [offsets[row], offsets[row + 1]];
  let value = start < end ? -(bytes[start] >> 7) : 0;
  for (let at = start; at < end; at++) value = 256 * value + bytes[at];
  return Math.abs(value) < 2 ** 52
    ? value
    : toInteger(BigInt.asIntN(8 * (end - start), BigInt(`0x${bufferOf(bytes).toString('hex', start, end)}`)));
}

function uuidAt(bytes: Buffer, row: number): string {
  return bytes.toString('hex', 16 * row, 16 * row + 16).replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');
}

function fromByteArrays(stored: TextData, { meaning, type, scale }: LeafType): ColumnData {
  const { bytes, offsets } = stored;
  const length = offsets.length - 1;
  switch (meaning) {
    case 'decimal':
      if (type.kind === 'decimal') return integers(length, (row) => unscaledAt(stored, row));
      return numbers(Float64Array.from({ length }, (_, row) => Number(`${unscaledAt(stored, row)}e-${scale}`)));
    case 'float16':
      return numbers(
        Float64Array.from({ length }, (_, row) => parseFloat16(bytes.subarray(2 * row, 2 * row + 2)) ?? 0),
      );
    case 'uuid':
      return columnFromValues(
        Array.from({ length }, (_, row) => uuidAt(bufferOf(bytes), row)),
        type,
      );
    default: {
      if (type.kind !== 'interval') return type.kind === 'text' ? checkedText(stored) : byteaOf(stored);
      const view = viewOf(bytes);
      // Months, days and milliseconds.
      const partAt = (part: number): number =>
        part % 3 === 2 ? 1000 * view.getUint32(4 * part, true) : view.getInt32(4 * part, true);
      return { kind: 'triples', values: Float64Array.from({ length: 3 * length }, (_, part) => partAt(part)) };
    }
  }
}

function withOffsets(bytes: Uint8Array, width: number): TextData {
  return { kind: 'text', bytes, offsets: new Int32Array(bytes.length / width + 1).map((_, row) => row * width) };
}

/** The values as a column of their SQL type. */
export function logicalValues(stored: StoredValues, leaf: LeafType): ColumnData {
  if ('offsets' in stored) return fromByteArrays(stored, leaf);
  switch (leaf.physical) {
    case 'BOOLEAN':
      return numbers(new Int32Array(stored));
    case 'INT32':
      return fromInt32(wordsOf(stored), leaf);
    case 'INT64':
      return fromInt64(wordsOf(stored), leaf);
    case 'INT96':
      return fromInt96(wordsOf(stored));
    case 'FLOAT':
      return numbers(new Float64Array(new Float32Array(...aligned(stored, 4))));
    case 'DOUBLE':
      return numbers(new Float64Array(...aligned(stored, 8)));
    default:
      return fromByteArrays(withOffsets(stored, leaf.width), leaf);
  }
}
