import { allRows, viewOf } from '@planisphere/runtime';
import { readVarInt } from 'hyparquet/src/thrift.js';

/** The most bits that one 32-bit read always holds, at any offset in its first byte. */
const MAX_WORD_BITS = 25;

export function endsEarly(): Error {
  return new Error('its values end early');
}

/** Bit by bit, for the last few values of a page and for very wide ones. */
function valueAt(bytes: Uint8Array, first: number, width: number): number {
  if (first + width > 8 * bytes.length) throw endsEarly();
  let value = 0;
  for (let bit = 0; bit < width; bit++)
    value |= ((bytes[Math.floor((first + bit) / 8)] >> ((first + bit) & 7)) & 1) << bit;
  return value;
}

function entryOf(table: Int32Array, code: number): number {
  if (code < 0 || code >= table.length) throw new Error(`it holds the code ${code >>> 0}, which stands for nothing`);
  return table[code];
}

/** Eight codes fill a whole number of bytes, so every group of eight is read with the same offsets and shifts. */
function unpackGroups(
  view: DataView,
  start: number,
  width: number,
  table: Int32Array,
  target: Int32Array,
  from: number,
  to: number,
): void {
  const mask = (1 << width) - 1;
  for (let row = from, at = start; row < to; row = (row + 8) | 0, at = (at + width) | 0) {
    target[row] = entryOf(table, view.getInt32(at, true) & mask);
    target[row + 1] = entryOf(table, (view.getInt32(at + (width >> 3), true) >> (width & 7)) & mask);
    target[row + 2] = entryOf(table, (view.getInt32(at + ((2 * width) >> 3), true) >> ((2 * width) & 7)) & mask);
    target[row + 3] = entryOf(table, (view.getInt32(at + ((3 * width) >> 3), true) >> ((3 * width) & 7)) & mask);
    target[row + 4] = entryOf(table, (view.getInt32(at + ((4 * width) >> 3), true) >> ((4 * width) & 7)) & mask);
    target[row + 5] = entryOf(table, (view.getInt32(at + ((5 * width) >> 3), true) >> ((5 * width) & 7)) & mask);
    target[row + 6] = entryOf(table, (view.getInt32(at + ((6 * width) >> 3), true) >> ((6 * width) & 7)) & mask);
    target[row + 7] = entryOf(table, (view.getInt32(at + ((7 * width) >> 3), true) >> ((7 * width) & 7)) & mask);
  }
}

/** Reads Parquet's mix of repeated and bit-packed runs of codes, and gives each one's entry in the table. */
export function readRuns(bytes: Uint8Array, width: number, count: number, table: Int32Array): Int32Array {
  if (width > 32) throw new Error(`its values claim ${width} bits each`);
  const values = new Int32Array(Buffer.allocUnsafeSlow(4 * count).buffer);
  if (width === 0 && count > 0) return values.fill(entryOf(table, 0));
  const reader = { view: viewOf(bytes), offset: 0 };
  for (let row = 0; row < count;) {
    const header = readVarInt(reader);
    const start = reader.offset;
    const end = Math.min(count, row + (header >>> 1) * (header & 1 ? 8 : 1));
    if (header & 1) {
      const readable = width > MAX_WORD_BITS ? 0 : Math.max(0, Math.floor((bytes.length - start - 4) / width));
      const grouped = 8 * Math.min((end - row) >> 3, readable);
      unpackGroups(reader.view, start, width, table, values, row, row + grouped);
      for (let i = grouped; i < end - row; i++)
        values[row + i] = entryOf(table, valueAt(bytes, 8 * start + i * width, width));
      reader.offset += (header >>> 1) * width;
    } else {
      const value = entryOf(table, valueAt(bytes, 8 * start, width));
      for (let i = row; i < end; i++) values[i] = value;
      reader.offset += (width + 7) >> 3;
    }
    row = end;
  }
  return values;
}

/** Undefined if every level is `max`, as it is in a page without NULLs. */
export function readLevels(bytes: Uint8Array, max: number, count: number): Int32Array | undefined {
  if (max === 0 || count === 0) return undefined;
  const reader = { view: viewOf(bytes), offset: 0 };
  const header = readVarInt(reader);
  const isOneRun = (header & 1) === 0 && header >>> 1 >= count && bytes[reader.offset] === max;
  return isOneRun ? undefined : readRuns(bytes, 32 - Math.clz32(max), count, allRows(max + 1));
}
