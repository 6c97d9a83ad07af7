import { viewOf } from '@planisphere/runtime';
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
  for (let bit = 0; bit < width; bit++) value |= ((bytes[Math.floor((first + bit) / 8)] >> ((first + bit) & 7)) & 1) << bit;
  return value;
}

/** Eight values fill a whole number of bytes, so every group of eight is read with the same offsets and shifts. */
function unpackGroups(view: DataView, start: number, width: number, target: Int32Array, from: number, to: number): void {
  const mask = (1 << width) - 1;
  const [bit1, bit2, bit3, bit4, bit5, bit6, bit7] = [width, 2 * width, 3 * width, 4 * width, 5 * width, 6 * width, 7 * width];
  for (let row = from, at = start; row < to; row = (row + 8) | 0, at = (at + width) | 0) {
    target[row] = view.getInt32(at, true) & mask;
    target[row + 1] = (view.getInt32(at + (bit1 >> 3), true) >> (bit1 & 7)) & mask;
    target[row + 2] = (view.getInt32(at + (bit2 >> 3), true) >> (bit2 & 7)) & mask;
    target[row + 3] = (view.getInt32(at + (bit3 >> 3), true) >> (bit3 & 7)) & mask;
    target[row + 4] = (view.getInt32(at + (bit4 >> 3), true) >> (bit4 & 7)) & mask;
    target[row + 5] = (view.getInt32(at + (bit5 >> 3), true) >> (bit5 & 7)) & mask;
    target[row + 6] = (view.getInt32(at + (bit6 >> 3), true) >> (bit6 & 7)) & mask;
    target[row + 7] = (view.getInt32(at + (bit7 >> 3), true) >> (bit7 & 7)) & mask;
  }
}

/** Reads Parquet's mix of repeated and bit-packed runs, in which levels and dictionary codes are stored. */
export function readRuns(bytes: Uint8Array, width: number, count: number): Int32Array {
  const values = new Int32Array(count);
  if (width === 0) return values;
  if (width > 32) throw new Error(`its values claim ${width} bits each`);
  const reader = { view: viewOf(bytes), offset: 0 };
  for (let row = 0; row < count; ) {
    const header = readVarInt(reader);
    const start = reader.offset;
    const end = Math.min(count, row + (header >>> 1) * (header & 1 ? 8 : 1));
    if (header & 1) {
      const readable = width > MAX_WORD_BITS ? 0 : Math.max(0, Math.floor((bytes.length - start - 4) / width));
      const grouped = 8 * Math.min((end - row) >> 3, readable);
      unpackGroups(reader.view, start, width, values, row, row + grouped);
      for (let i = grouped; i < end - row; i++) values[row + i] = valueAt(bytes, 8 * start + i * width, width);
      reader.offset += (header >>> 1) * width;
    } else {
      values.fill(valueAt(bytes, 8 * start, width), row, end);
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
  return isOneRun ? undefined : readRuns(bytes, 32 - Math.clz32(max), count);
}
