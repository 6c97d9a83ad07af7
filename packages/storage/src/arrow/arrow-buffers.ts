import { PlanisphereError } from '@planisphere/cascades';
import { hasBit, takeText, type TextData } from '@planisphere/runtime';
import type { Data } from 'apache-arrow';
import { DataType as ArrowType } from 'apache-arrow/type';

const VIEW_BYTES = 16;
const INLINE_VIEW_BYTES = 12;
const MAX_TEXT_BYTES = 2 ** 31 - 1;

export function checkLength(actual: number, needed: number): void {
  if (actual < needed) throw new Error('a buffer is shorter than its rows need');
}

/** 1 for each row whose bit is `wanted`. A slice's bitmaps start at its `offset`, unlike its other buffers. */
export function flagsOf(bitmap: Uint8Array, { offset, length }: Data, wanted: boolean): Uint8Array {
  checkLength(8 * bitmap.length, offset + length);
  const flags = new Uint8Array(length);
  for (let row = 0; row < length; row++) if (hasBit(bitmap, offset + row) === wanted) flags[row] = 1;
  return flags;
}

export function nullsOf(data: Data): Uint8Array | undefined {
  if (ArrowType.isNull(data.type)) return new Uint8Array(data.length).fill(1);
  if (ArrowType.isUnion(data.type) || data.nullCount === 0) return undefined;
  return flagsOf(data.nullBitmap, data, false);
}

/** The values of `rowBytes` each. What a NULL row holds is arbitrary, so with any such rows this is a cleared copy. */
function valueBytes({ values, length }: Data, rowBytes: number, nulls: Uint8Array | undefined): Uint8Array {
  checkLength(values.byteLength, rowBytes * length);
  const bytes = new Uint8Array(values.buffer, values.byteOffset, rowBytes * length);
  if (!nulls) return bytes;
  const cleared = bytes.slice();
  for (let row = 0; row < length; row++) {
    if (nulls[row]) for (let at = rowBytes * row; at < rowBytes * (row + 1); at++) cleared[at] = 0;
  }
  return cleared;
}

export function valueWords(data: Data, width: number, nulls: Uint8Array | undefined): Int32Array {
  const { buffer, byteOffset } = valueBytes(data, 4 * width, nulls);
  return new Int32Array(buffer, byteOffset, width * data.length);
}

/** The offsets of a list or a string, counted from the first. They are checked to rise and to end within `limit`. */
export function offsetsOf({ valueOffsets, length }: Data, limit: number): { first: number; offsets: Int32Array } {
  const offsets = new Int32Array(length + 1);
  if (length === 0) return { first: 0, offsets };
  const source: Int32Array | BigInt64Array = valueOffsets;
  checkLength(source.length, length + 1);
  const [first, last] = [Number(source[0]), Number(source[length])];
  checkLength(first < 0 ? -Infinity : limit, last);
  if (last - first > MAX_TEXT_BYTES) throw new PlanisphereError('LIMIT_EXCEEDED', 'a batch has over 2 GB in a column');
  for (let row = 1; row <= length; row++) {
    const offset = Number(source[row]);
    offsets[row] = offset - first;
    if (offset > last || offset - first < offsets[row - 1]) throw new Error('its offsets do not rise');
  }
  return { first, offsets };
}

function viewedBytes(data: Data, nulls: Uint8Array | undefined): TextData {
  const words = valueWords(data, VIEW_BYTES / 4, nulls);
  const inline = new Uint8Array(words.buffer, words.byteOffset, words.byteLength);
  const sourceOf = (row: number): Uint8Array =>
    words[4 * row] <= INLINE_VIEW_BYTES ? inline : (data.variadicBuffers[words[4 * row + 2]] ?? inline.subarray(0, 0));
  const startOf = (row: number): number =>
    words[4 * row] <= INLINE_VIEW_BYTES ? VIEW_BYTES * row + 4 : words[4 * row + 3] >>> 0;
  const offsets = new Int32Array(data.length + 1);
  for (let row = 0; row < data.length; row++) {
    checkLength(sourceOf(row).length, startOf(row) + (words[4 * row] >>> 0));
    offsets[row + 1] = offsets[row] + words[4 * row];
  }
  const bytes = new Uint8Array(offsets[data.length]);
  for (let row = 0; row < data.length; row++) {
    const source = sourceOf(row);
    for (let to = offsets[row], from = startOf(row); to < offsets[row + 1]; to++) bytes[to] = source[from++];
  }
  return { kind: 'text', offsets, bytes };
}

function storedBytes(data: Data, nulls: Uint8Array | undefined): TextData {
  const { type, length, values } = data;
  if (ArrowType.isUtf8View(type) || ArrowType.isBinaryView(type)) return viewedBytes(data, nulls);
  if (ArrowType.isFixedSizeBinary(type)) {
    const bytes = valueBytes(data, type.byteWidth, undefined);
    return { kind: 'text', offsets: new Int32Array(length + 1).map((_, row) => row * type.byteWidth), bytes };
  }
  const { first, offsets } = offsetsOf(data, values.length);
  return { kind: 'text', offsets, bytes: values.subarray(first, first + offsets[length]) };
}

/** The bytes of each row of any kind of string or binary column. */
export function byteStrings(data: Data, nulls: Uint8Array | undefined): TextData {
  const text = storedBytes(data, nulls);
  if (!nulls?.some((isNull, row) => isNull && text.offsets[row + 1] > text.offsets[row])) return text;
  return takeText(
    text,
    new Int32Array(data.length).map((_, row) => row),
    nulls,
  );
}
