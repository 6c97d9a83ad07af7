import { PlanisphereError } from '@planisphere/cascades';
import { allRows, type TextData, viewOf } from '@planisphere/runtime';
import type { Encoding } from 'hyparquet';
import { alpDecodeDouble, alpDecodeFloat } from 'hyparquet/src/alp.js';
import { deltaBinaryUnpack } from 'hyparquet/src/delta.js';
import { readVarInt } from 'hyparquet/src/thrift.js';
import { endsEarly, readRuns } from './hybrid-runs.js';
import type { LeafType } from './leaf-types.js';
import type { StoredValues } from './logical-values.js';

/** Shorter values are copied in a loop, which is faster than making a view for `set`. */
const LONG_VALUE_BYTES = 128;
const MAX_DELTA_BLOCK = 2 ** 20;
const MAX_PAGE_TEXT_BYTES = 2 ** 30;

interface Reader {
  readonly view: DataView;
  offset: number;
}

function first(bytes: Uint8Array, length: number): Uint8Array {
  if (length > bytes.length) throw endsEarly();
  return bytes.subarray(0, length);
}

function bytesOf({ buffer, byteOffset, byteLength }: ArrayBufferView): Uint8Array {
  return new Uint8Array(buffer, byteOffset, byteLength);
}

/** Each value follows its length. They are copied by words, which may run into the next length. */
function plainByteArrays(page: Uint8Array, count: number): TextData {
  first(page, 4 * count);
  const [offsets, bytes] = [new Int32Array(count + 1), Buffer.allocUnsafe(page.length)];
  const [source, target, lastWordy] = [viewOf(page), viewOf(bytes), page.length - LONG_VALUE_BYTES - 8];
  for (let row = 0, from = 0, to = 0; row < count; row++) {
    const length = source.getInt32(from, true);
    from += 4;
    if (length < 0 || length > page.length - from) throw endsEarly();
    if (length > LONG_VALUE_BYTES || from > lastWordy) bytes.set(page.subarray(from, from + length), to);
    else {
      for (let i = 0; i < length; i += 8) {
        target.setInt32(to + i, source.getInt32(from + i, true), true);
        target.setInt32(to + i + 4, source.getInt32(from + i + 4, true), true);
      }
    }
    from += length;
    offsets[row + 1] = to += length;
  }
  return { kind: 'text', offsets, bytes };
}

function plainValues(page: Uint8Array, count: number, { physical, width }: LeafType): StoredValues {
  if (physical === 'BYTE_ARRAY') return plainByteArrays(page, count);
  if (physical !== 'BOOLEAN') return first(page, count * width);
  const bits = first(page, Math.ceil(count / 8));
  return new Uint8Array(count).map((_, row) => (bits[row >> 3] >> (row & 7)) & 1);
}

function deltas<Values extends Int32Array | BigInt64Array>(reader: Reader, values: Values): Values {
  const header = { ...reader };
  const [blockSize, miniblocks, count] = [readVarInt(header), readVarInt(header), readVarInt(header)];
  if (!(miniblocks > 0 && miniblocks <= blockSize && blockSize <= MAX_DELTA_BLOCK))
    throw new Error('its delta blocks have no valid size');
  if (count < values.length) throw endsEarly();
  deltaBinaryUnpack(reader, values.length, values);
  return values;
}

/** Each value is some of the one before, if there are prefixes, and then its own bytes. */
function deltaByteArrays(page: Uint8Array, count: number, hasPrefixes: boolean): TextData {
  const reader = { view: viewOf(page), offset: 0 };
  const prefixes = hasPrefixes ? deltas(reader, new Int32Array(count)) : new Int32Array(count);
  const lengths = deltas(reader, new Int32Array(count));
  const offsets = new Int32Array(count + 1);
  let [stored, previous] = [0, 0];
  for (let row = 0; row < count; row++) {
    if (lengths[row] < 0 || prefixes[row] < 0 || prefixes[row] > previous)
      throw new Error('a value has no valid length');
    [stored, previous] = [stored + lengths[row], prefixes[row] + lengths[row]];
    if (offsets[row] + previous > MAX_PAGE_TEXT_BYTES) throw new Error('it holds more than 1 GB of text');
    offsets[row + 1] = offsets[row] + previous;
  }
  const suffixes = first(page.subarray(reader.offset), stored);
  if (!hasPrefixes) return { kind: 'text', offsets, bytes: suffixes };
  const bytes = new Uint8Array(offsets[count]);
  for (let row = 0, from = 0, to = 0; row < count; row++) {
    for (let i = 0; i < prefixes[row]; i++) bytes[to++] = bytes[offsets[row - 1] + i];
    for (let i = 0; i < lengths[row]; i++) bytes[to++] = suffixes[from++];
  }
  return { kind: 'text', offsets, bytes };
}

function interleave(streams: Uint8Array, count: number, width: number): Uint8Array {
  const bytes = new Uint8Array(streams.length);
  for (let part = 0; part < width; part++) {
    for (let row = 0; row < count; row++) bytes[row * width + part] = streams[part * count + row];
  }
  return bytes;
}

/** The values of a page that is not coded by a dictionary. */
export function storedValues(page: Uint8Array, encoding: Encoding, count: number, leaf: LeafType): StoredValues {
  const { physical, width } = leaf;
  const reader = { view: viewOf(page), offset: 0 };
  if (encoding === 'PLAIN' || count === 0) return plainValues(page, count, leaf);
  if (encoding === 'RLE' && physical === 'BOOLEAN')
    return new Uint8Array(readRuns(page.subarray(4), 1, count, allRows(2)));
  if (encoding === 'DELTA_BINARY_PACKED' && physical === 'INT32') return bytesOf(deltas(reader, new Int32Array(count)));
  if (encoding === 'DELTA_BINARY_PACKED' && physical === 'INT64')
    return bytesOf(deltas(reader, new BigInt64Array(count)));
  if (encoding === 'BYTE_STREAM_SPLIT' && width > 0) return interleave(first(page, count * width), count, width);
  if (encoding === 'ALP' && physical === 'FLOAT') return bytesOf(alpDecodeFloat(reader, count));
  if (encoding === 'ALP' && physical === 'DOUBLE') return bytesOf(alpDecodeDouble(reader, count));
  if ((encoding === 'DELTA_BYTE_ARRAY' || encoding === 'DELTA_LENGTH_BYTE_ARRAY') && physical.endsWith('BYTE_ARRAY')) {
    const arrays = deltaByteArrays(page, count, encoding === 'DELTA_BYTE_ARRAY');
    return width === 0 ? arrays : first(arrays.bytes, count * width);
  }
  throw new PlanisphereError('UNSUPPORTED', `the encoding ${encoding} of ${physical} values is not supported`);
}
