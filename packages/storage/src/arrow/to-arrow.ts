import { createRequire } from 'node:module';
import { type DataType, PlanisphereError } from '@planisphere/cascades';
import {
  bitmapOf,
  type ColumnData,
  columnFromValues,
  plainText,
  readWide,
  type RowBatch,
  type TextData,
  valuesOfColumn,
} from '@planisphere/runtime';
import type * as Arrow from 'apache-arrow';

type Library = typeof Arrow;

const WORD = 2 ** 32;

/**
 * Arrow has a CommonJS and an ES build, and neither can serialize the other's tables. So this gives the CommonJS one
 * if the program has required it, and otherwise the one that `import` gives. `require` keeps `toArrow` synchronous.
 */
export function loadArrow(): Library {
  const require = createRequire(import.meta.url);
  const commonJs = require.resolve('apache-arrow');
  const usesCommonJs = commonJs in require.cache || !process.features.require_module;
  return require(usesCommonJs ? commonJs : commonJs.replace(/\.js$/, '.mjs'));
}

function numbersOf(data: ColumnData): Int32Array | Float64Array {
  if (!('values' in data)) throw new PlanisphereError('INTERNAL', 'A column of numbers holds text');
  return data.values;
}

/** Two's complement integers of `words` 32-bit words each, the lowest first. */
function integerWords(data: ColumnData, rowCount: number, words: number): Uint32Array {
  const [values, width] = [numbersOf(data), data.kind === 'triples' ? 3 : 1];
  const target = new Uint32Array(words * rowCount);
  if (values instanceof Int32Array) {
    for (let row = 0; row < rowCount; row++) {
      target[words * row] = values[row];
      if (values[row] < 0) target.fill(-1, words * row + 1, words * (row + 1));
    }
    return target;
  }
  for (let row = 0; row < rowCount; row++) {
    const low = values[width * row];
    const value = width === 1 ? low : readWide(low, values[3 * row + 1], values[3 * row + 2]);
    if (typeof value === 'number') {
      target[words * row] = value;
      target[words * row + 1] = Math.floor(value / WORD);
      for (let word = 2; word < words && value < 0; word++) target[words * row + word] = -1;
    } else {
      for (let word = 0; word < words; word++)
        target[words * row + word] = Number(BigInt.asUintN(32, value >> BigInt(32 * word)));
    }
  }
  return target;
}

function int64s(data: ColumnData, rowCount: number): BigInt64Array {
  return new BigInt64Array(integerWords(data, rowCount, 2).buffer);
}

/** Months, days, and 64 bits of nanoseconds. */
function intervalWords(data: ColumnData, rowCount: number): Int32Array {
  const parts = numbersOf(data);
  const words = new Int32Array(4 * rowCount);
  const nanoseconds = new BigInt64Array(words.buffer);
  for (let row = 0; row < rowCount; row++) {
    words[4 * row] = parts[3 * row];
    words[4 * row + 1] = parts[3 * row + 1];
    nanoseconds[2 * row + 1] = BigInt(parts[3 * row + 2]) * 1000n;
  }
  return words;
}

function textBuffers(data: ColumnData, rowCount: number): { valueOffsets: Int32Array; data: Uint8Array } {
  if ('values' in data) throw new PlanisphereError('INTERNAL', 'A column of text holds numbers');
  const { offsets, bytes }: TextData = plainText(data);
  const valueOffsets = offsets.slice(0, rowCount + 1);
  if (offsets[0] > 0) for (let row = 0; row <= rowCount; row++) valueOffsets[row] -= offsets[0];
  const used = bytes.subarray(offsets[0], offsets[rowCount]);
  return { valueOffsets, data: data.kind === 'dictionary' ? used : new Uint8Array(used) };
}

function binaryBuffers(
  data: ColumnData,
  type: DataType,
  rowCount: number,
): { valueOffsets: Int32Array; data: Uint8Array } {
  const pieces = valuesOfColumn(data, type, rowCount).map((value) => Buffer.from(String(value ?? ''), 'latin1'));
  const valueOffsets = new Int32Array(rowCount + 1);
  pieces.forEach(({ length }, row) => (valueOffsets[row + 1] = valueOffsets[row] + length));
  return { valueOffsets, data: new Uint8Array(Buffer.concat(pieces)) };
}

function toArrowData(arrow: Library, data: ColumnData, type: DataType, length: number): Arrow.Data {
  const { makeData } = arrow;
  const rows = data.nulls ? { length, nullBitmap: bitmapOf(data.nulls, 0, length) } : { length, nullCount: 0 };
  const numbers = (): Int32Array | Float64Array => numbersOf(data).subarray(0, length);
  switch (type.kind) {
    case 'boolean':
      return makeData({ ...rows, type: new arrow.Bool(), data: bitmapOf(numbers(), 1, length) });
    case 'smallint':
      return makeData({ ...rows, type: new arrow.Int16(), data: new Int16Array(numbers()) });
    case 'integer':
      return makeData({ ...rows, type: new arrow.Int32(), data: new Int32Array(numbers()) });
    case 'bigint':
      return makeData({ ...rows, type: new arrow.Int64(), data: int64s(data, length) });
    case 'decimal':
      return makeData({
        ...rows,
        type: new arrow.Decimal(type.scale, type.precision, 128),
        data: integerWords(data, length, 4),
      });
    case 'real':
      return makeData({ ...rows, type: new arrow.Float32(), data: new Float32Array(numbers()) });
    case 'double':
      return makeData({ ...rows, type: new arrow.Float64(), data: new Float64Array(numbers()) });
    case 'date':
      return makeData({ ...rows, type: new arrow.DateDay(), data: new Int32Array(numbers()) });
    case 'time':
      return makeData({ ...rows, type: new arrow.TimeMicrosecond(), data: int64s(data, length) });
    case 'timestamp':
      return makeData({ ...rows, type: new arrow.TimestampMicrosecond(), data: int64s(data, length) });
    case 'timestamptz':
      return makeData({ ...rows, type: new arrow.TimestampMicrosecond('UTC'), data: int64s(data, length) });
    case 'interval':
      return makeData({ ...rows, type: new arrow.IntervalMonthDayNano(), data: intervalWords(data, length) });
    case 'bytea':
      return makeData({ ...rows, type: new arrow.Binary(), ...binaryBuffers(data, type, length) });
    case 'text':
    case 'opaque':
    case 'unknown':
      return makeData({ ...rows, type: new arrow.Utf8(), ...textBuffers(data, length) });
  }
}

/** A table with a record batch for each batch, on memory of its own. */
export function toArrowTable(
  arrow: Library,
  names: readonly string[],
  types: readonly DataType[],
  batches: readonly RowBatch[],
): Arrow.Table {
  const arrowTypeOf = (type: DataType): Arrow.DataType => toArrowData(arrow, columnFromValues([], type), type, 0).type;
  const schema = new arrow.Schema(
    names.map((name, position) => new arrow.Field(name, arrowTypeOf(types[position]), true)),
  );
  const recordBatches = batches.map(({ columns, rowCount: length }) => {
    const children = columns.map((data, position) => toArrowData(arrow, data, types[position], length));
    return new arrow.RecordBatch(
      schema,
      arrow.makeData({ type: new arrow.Struct(schema.fields), length, nullCount: 0, children }),
    );
  });
  return new arrow.Table(schema, recordBatches);
}
