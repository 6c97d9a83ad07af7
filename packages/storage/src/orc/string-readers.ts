import { PlanisphereError } from '@planisphere/cascades';
import { stringReader, takeText, type TextData } from '@planisphere/runtime';
import { byteaOf, checkedText } from '../columns/byte-strings.js';
import { int64At, narrowInt64s } from '../columns/integer-column.js';
import type { ByteStream } from './byte-stream.js';
import type { ColumnReader } from './number-readers.js';
import type { RunDecoder } from './run-decoder.js';
import type { OrcColumn } from './schema.js';
import type { Stripe } from './stripe.js';

const MAX_BATCH_BYTES = 2 ** 30;
/** A larger dictionary is spelled out, since making a string of each entry would cost more than it saves. */
const MAX_KEPT_ENTRIES = 16_384;
const SPACE = 0x20;

/** The running totals of the next lengths. */
export function nextOffsets(lengths: RunDecoder, count: number, limit: number): Int32Array {
  const words = lengths.next(count);
  const offsets = new Int32Array(count + 1);
  for (let row = 0; row < count; row++) {
    const end = offsets[row] + int64At(words, row);
    if (end < offsets[row]) throw new Error('a length is negative');
    if (end > limit)
      throw new PlanisphereError('LIMIT_EXCEEDED', `the lengths of ${count} values add up to over ${limit}`);
    offsets[row + 1] = end;
  }
  return offsets;
}

/** ORC pads `CHAR(n)` with spaces, and Planisphere does not. */
function unpadded({ offsets: padded, bytes }: TextData): TextData {
  const offsets = new Int32Array(padded.length);
  for (let row = 0; row + 1 < padded.length; row++) {
    let end = padded[row + 1];
    while (end > padded[row] && bytes[end - 1] === SPACE) end--;
    bytes.copyWithin(offsets[row], padded[row], end);
    offsets[row + 1] = offsets[row] + end - padded[row];
  }
  return { kind: 'text', offsets, bytes };
}

function nextStrings({ kind }: OrcColumn, lengths: RunDecoder, stream: ByteStream, count: number): TextData {
  const offsets = nextOffsets(lengths, count, MAX_BATCH_BYTES);
  const raw: TextData = { kind: 'text', offsets, bytes: stream.take(offsets[count]) };
  if (kind === 'binary') return byteaOf(raw);
  return checkedText(kind === 'char' ? unpadded(raw) : raw);
}

export function stringsReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  const [lengths, size] = [stripe.integers(column, 'length', 'unsigned'), stripe.dictionarySize(column)];
  if (size === undefined) {
    const stream = stripe.stream(column, 'data');
    return (count) => nextStrings(column, lengths, stream, count);
  }
  const dictionary = nextStrings(column, lengths, stripe.stream(column, 'dictionaryData'), size);
  const read = size > 0 && size <= MAX_KEPT_ENTRIES ? stringReader(dictionary, size) : undefined;
  const entries = read && Array.from({ length: size }, (_, entry) => read(entry));
  const decoder = stripe.integers(column, 'data', 'unsigned');
  return (count) => {
    const codes = narrowInt64s(decoder.next(count), count);
    let isSound = codes !== undefined;
    for (let row = 0; codes && row < count; row++) isSound &&= codes[row] >>> 0 < size;
    if (!codes || !isSound) throw new Error('a code is outside its dictionary');
    return entries ? { kind: 'dictionary', codes, entries } : takeText(dictionary, codes);
  };
}
