import { isAscii } from 'node:buffer';
import { copyWords } from '../values/text.js';
import type { ColumnData, TextData } from './column-data.js';

/** Shorter runs are copied in a loop, which is faster than making a view for `set`. */
const LONG_RUN_BYTES = 96;
/** Well below the longest string that V8 can make. */
const MAX_DECODED_BYTES = 2 ** 27;

const encoder = new TextEncoder();

/** A `Buffer` on the same memory. */
export function bufferOf(bytes: Uint8Array): Buffer {
  return Buffer.from(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** A `DataView` on the same memory. */
export function viewOf(bytes: Uint8Array): DataView {
  return new DataView(bytes.buffer, bytes.byteOffset, bytes.length);
}

/** The UTF-8 of each string. */
export function textFromStrings(strings: readonly string[]): TextData {
  const offsets = new Int32Array(strings.length + 1);
  for (let row = 0; row < strings.length; row++) offsets[row + 1] = offsets[row] + strings[row].length;
  if (offsets[strings.length] <= MAX_DECODED_BYTES) {
    const bytes = encoder.encode(strings.join(''));
    if (bytes.length === offsets[strings.length]) return { kind: 'text', offsets, bytes };
  }
  for (let row = 0; row < strings.length; row++) offsets[row + 1] = offsets[row] + Buffer.byteLength(strings[row]);
  const bytes = Buffer.alloc(offsets[strings.length]);
  strings.forEach((string, row) => bytes.write(string, offsets[row]));
  return { kind: 'text', offsets, bytes };
}

/** Reads rows as strings. ASCII is decoded once and then cut, so use it to read many rows. */
export function stringReader({ offsets, bytes }: TextData, rowCount: number): (row: number) => string {
  const [first, buffer] = [offsets[0], bufferOf(bytes)];
  const used = buffer.subarray(first, offsets[rowCount]);
  if (used.length > MAX_DECODED_BYTES || !isAscii(used)) {
    return (row) => buffer.toString('utf8', offsets[row], offsets[row + 1]);
  }
  const whole = used.toString('latin1');
  return (row) => whole.slice(offsets[row] - first, offsets[row + 1] - first);
}

/** The given rows, in that order. Where `nulls` is set, the result has no bytes. */
export function takeText({ offsets, bytes }: TextData, rows: ArrayLike<number>, nulls?: Uint8Array): TextData {
  const taken = new Int32Array(rows.length + 1);
  for (let i = 0; i < rows.length; i++) {
    taken[i + 1] = taken[i] + (nulls?.[i] ? 0 : offsets[rows[i] + 1] - offsets[rows[i]]);
  }
  const target = new Uint8Array(taken[rows.length]);
  const [sourceView, targetView] = [viewOf(bytes), viewOf(target)];
  for (let i = 0; i < rows.length; i++) {
    const from = offsets[rows[i]];
    const length = taken[i + 1] - taken[i];
    if (length > LONG_RUN_BYTES) target.set(bytes.subarray(from, from + length), taken[i]);
    else copyWords(sourceView, from, targetView, taken[i], length);
  }
  return { kind: 'text', offsets: taken, bytes: target };
}

/** A column of text, with its dictionary spelled out if it has one. */
export function plainText(data: ColumnData & { kind: 'text' | 'dictionary' }): TextData {
  if (data.kind === 'text') return data;
  const { codes, entries, nulls } = data;
  if (entries.length <= codes.length) return takeText(textFromStrings(entries), codes, nulls);
  return textFromStrings(Array.from(codes, (code, row) => (nulls?.[row] ? '' : entries[code])));
}
