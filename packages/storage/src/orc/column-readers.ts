import { type ColumnData, stringReader, textFromStrings } from '@planisphere/runtime';
import { jsonLists, jsonMaps, type JsonReader, jsonReader, jsonStructs } from '../columns/json-text.js';
import { spreadRows } from '../columns/spread-rows.js';
import { type ColumnReader, decimalReader, floatReader, integerReader, timestampReader } from './number-readers.js';
import { BooleanDecoder, ByteDecoder } from './run-decoder.js';
import type { OrcColumn } from './schema.js';
import { nextOffsets, stringsReader } from './string-readers.js';
import type { Stripe } from './stripe.js';

/** In the lists or maps of one batch. */
const MAX_ITEMS = 2 ** 24;
const NESTED_KINDS = new Set<OrcColumn['kind']>(['list', 'map', 'struct', 'union']);

/** Gives the JSON of a column's next values. */
type JsonSource = (count: number) => JsonReader;

function jsonSource(stripe: Stripe, column: OrcColumn): JsonSource {
  const next = columnReader(stripe, column);
  return (count) => {
    const data = next(count);
    if (data.kind !== 'text' || !NESTED_KINDS.has(column.kind)) return jsonReader(data, column.type, count);
    const read = stringReader(data, count);
    return (row) => (data.nulls?.[row] ? 'null' : read(row));
  };
}

function unionSource(tagDecoder: ByteDecoder, variants: readonly JsonSource[]): JsonSource {
  return (count) => {
    const tags = tagDecoder.next(count).map((tag) => tag & 0xff);
    if (tags.some((tag) => tag >= variants.length)) throw new Error('a union names a missing variant');
    const counts = new Int32Array(variants.length);
    const positions = tags.map((tag) => counts[tag]++);
    const readers = variants.map((next, tag) => next(counts[tag]));
    return (row) => readers[tags[row]](positions[row]);
  };
}

function nestedSource(stripe: Stripe, column: OrcColumn): JsonSource {
  const parts = column.children.map((child) => jsonSource(stripe, child));
  if (column.kind === 'union') return unionSource(new ByteDecoder(stripe.stream(column, 'data')), parts);
  if (column.kind === 'struct') {
    const names = column.children.map(({ name }) => name);
    return (count) =>
      jsonStructs(
        names,
        parts.map((next) => next(count)),
      );
  }
  const lengths = stripe.integers(column, 'length', 'unsigned');
  return (count) => {
    const offsets = nextOffsets(lengths, count, MAX_ITEMS);
    const [first, second] = parts.map((next) => next(offsets[count]));
    return column.kind === 'list' ? jsonLists(offsets, first) : jsonMaps(offsets, first, second);
  };
}

/** Reads the values that are not NULL. */
function valueReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  switch (column.kind) {
    case 'boolean':
    case 'byte': {
      const decoder = new (column.kind === 'byte' ? ByteDecoder : BooleanDecoder)(stripe.stream(column, 'data'));
      return (count) => ({ kind: 'numbers', values: decoder.next(count).slice() });
    }
    case 'short':
    case 'int':
    case 'long':
    case 'date':
      return integerReader(stripe, column);
    case 'float':
    case 'double':
      return floatReader(stripe, column);
    case 'decimal':
      return decimalReader(stripe, column);
    case 'timestamp':
    case 'instant':
      return timestampReader(stripe, column);
    case 'string':
    case 'varchar':
    case 'char':
    case 'binary':
      return stringsReader(stripe, column);
    case 'list':
    case 'map':
    case 'struct':
    case 'union': {
      const next = nestedSource(stripe, column);
      return (count) => {
        const read = next(count);
        return textFromStrings(Array.from({ length: count }, (_, row) => read(row)));
      };
    }
  }
}

/** Puts the NULLs of `owner` among the values that `next` gives. */
export function withNullsOf(stripe: Stripe, owner: OrcColumn, next: ColumnReader): ColumnReader {
  if (!stripe.has(owner, 'present')) return next;
  const decoder = new BooleanDecoder(stripe.stream(owner, 'present'));
  return (count): ColumnData => {
    const present = decoder.next(count);
    const nulls = new Uint8Array(count);
    let values = 0;
    for (let row = 0; row < count; row++) {
      nulls[row] = 1 - present[row];
      values += present[row];
    }
    return spreadRows(next(values), nulls);
  };
}

/** Reads a column's values in the rows where its parent is not NULL. A nested column is JSON text. */
export function columnReader(stripe: Stripe, column: OrcColumn): ColumnReader {
  return withNullsOf(stripe, column, valueReader(stripe, column));
}
