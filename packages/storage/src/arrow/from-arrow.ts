import {
  BIGINT,
  BOOLEAN,
  BYTEA,
  type DataType,
  DATE,
  decimal,
  divideIntegers,
  DOUBLE,
  formatterFor,
  INTEGER,
  INTERVAL,
  MAX_DECIMAL_PRECISION,
  multiplyIntegers,
  PlanisphereError,
  powerOfTen,
  REAL,
  SMALLINT,
  TEXT,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
} from '@planisphere/cascades';
import {
  type ColumnData,
  columnFromValues,
  concatColumns,
  stringReader,
  takeRows,
  valuesOfColumn,
  withNulls,
} from '@planisphere/runtime';
import type * as Arrow from 'apache-arrow';
import { DateUnit, IntervalUnit, Precision, UnionMode } from 'apache-arrow/enum';
import { DataType as ArrowType } from 'apache-arrow/type';
import { uint16ToFloat64 } from 'apache-arrow/util/math';
import { byteaOf, checkedText } from '../columns/byte-strings.js';
import { jsonLists, jsonMaps, type JsonReader, jsonReader, jsonStructs } from '../columns/json-text.js';
import { byteStrings, checkLength, flagsOf, nullsOf, offsetsOf, valueWords } from './arrow-buffers.js';
import { integerAt, intervals, MICROS_IN_UNIT, scaledInt64s, signedIntegers, unsignedInt64s } from './arrow-numbers.js';

type Nulls = Uint8Array | undefined;

/** An Arrow type's SQL type, and how to read the values of its vectors. */
interface Conversion {
  readonly type: DataType;
  read(data: Arrow.Data, nulls: Nulls): ColumnData;
}

const MILLISECONDS_IN_DAY = 86_400_000;

/** For types whose values JavaScript reads as numbers. */
function plainNumbers(type: DataType, valueOf = (value: number): number => value): Conversion {
  return {
    type,
    read: (data, nulls) => {
      checkLength(data.values.length, data.length);
      const isNarrow = type !== BIGINT && type !== REAL && type !== DOUBLE;
      const values = isNarrow ? new Int32Array(data.length) : new Float64Array(data.length);
      for (let row = 0; row < data.length; row++) if (!nulls?.[row]) values[row] = valueOf(data.values[row]);
      return { kind: 'numbers', values };
    },
  };
}

function ofWords(
  type: DataType,
  width: number,
  read: (words: Int32Array, count: number, width: number) => ColumnData,
): Conversion {
  return { type, read: (data, nulls) => read(valueWords(data, width, nulls), data.length, width) };
}

function ofInteger({ bitWidth, isSigned }: Arrow.Int): Conversion {
  if (bitWidth === 64)
    return isSigned ? ofWords(BIGINT, 2, signedIntegers) : ofWords(decimal(20, 0), 2, unsignedInt64s);
  if (bitWidth === 32) return isSigned ? ofWords(INTEGER, 1, signedIntegers) : plainNumbers(BIGINT);
  return plainNumbers(bitWidth === 16 && !isSigned ? INTEGER : SMALLINT);
}

function ofFloat({ precision }: Arrow.Float): Conversion {
  if (precision !== Precision.DOUBLE)
    return plainNumbers(REAL, precision === Precision.HALF ? uint16ToFloat64 : undefined);
  return ofWords(DOUBLE, 2, ({ buffer, byteOffset }, count) => ({
    kind: 'numbers',
    values: new Float64Array(buffer, byteOffset, count),
  }));
}

/** A decimal that `DECIMAL` cannot hold keeps its digits as text. */
function ofDecimal({ precision, scale, bitWidth }: Arrow.Decimal): Conversion {
  const isSound =
    [32, 64, 128, 256].includes(bitWidth) && precision > 0 && Math.abs(scale) <= 2 * MAX_DECIMAL_PRECISION;
  if (!isSound) throw new Error('a decimal type is malformed');
  if (precision <= MAX_DECIMAL_PRECISION && scale >= 0 && scale <= precision) {
    return ofWords(decimal(precision, scale), bitWidth / 32, signedIntegers);
  }
  const [format, factor] = [formatterFor(decimal(precision, Math.max(0, scale))), powerOfTen(Math.max(0, -scale))];
  return ofWords(TEXT, bitWidth / 32, (words, count, width) => {
    const spell = (row: number): string => format(multiplyIntegers(integerAt(words, width * row, width), factor));
    return columnFromValues(
      Array.from({ length: count }, (_, row) => spell(row)),
      TEXT,
    );
  });
}

function ofScaled(type: DataType, factor: readonly [number, number]): Conversion {
  return ofWords(type, 2, (words, count) => scaledInt64s(words, count, factor));
}

function ofTime({ bitWidth, unit }: Arrow.Time): Conversion {
  if (bitWidth === 64) return ofScaled(TIME, MICROS_IN_UNIT[unit]);
  return ofWords(TIME, 1, (words) => ({
    kind: 'numbers',
    values: Float64Array.from(words, (value) => value * MICROS_IN_UNIT[unit][0]),
  }));
}

function ofInterval({ unit }: Arrow.Interval): Conversion {
  const width = unit === IntervalUnit.YEAR_MONTH ? 1 : unit === IntervalUnit.DAY_TIME ? 2 : 4;
  return ofWords(INTERVAL, width, (words, count) =>
    intervals(count, width, (at) => {
      if (width === 1) return [words[at], 0, 0];
      if (width === 2) return [0, words[at], 1000 * words[at + 1]];
      return [words[at], words[at + 1], divideIntegers(integerAt(words, at + 2, 2), 1000)];
    }),
  );
}

function ofDuration({ unit }: Arrow.Duration): Conversion {
  const [multiplier, divisor] = MICROS_IN_UNIT[unit];
  return ofWords(INTERVAL, 2, (words, count) =>
    intervals(count, 2, (at) => [0, 0, divideIntegers(multiplyIntegers(integerAt(words, at, 2), multiplier), divisor)]),
  );
}

/** Batches share a dictionary, which is converted once. */
const dictionaries = new WeakMap<Arrow.Vector, { values: ColumnData; entries: readonly string[] | undefined }>();

function dictionaryOf(
  vector: Arrow.Vector,
  type: DataType,
): { values: ColumnData; entries: readonly string[] | undefined } {
  const known = dictionaries.get(vector);
  if (known) return known;
  const parts = vector.data.map((data) => ({ data: fromArrowData(data), rowCount: data.length }));
  // NULL rows point at a last, NULL entry.
  const values = concatColumns([...parts, { data: columnFromValues([null], type), rowCount: 1 }]);
  const read = values.kind === 'text' ? stringReader(values, vector.length + 1) : undefined;
  const dictionary = {
    values,
    entries: read && Array.from({ length: Math.max(1, vector.length) }, (_, row) => read(row)),
  };
  dictionaries.set(vector, dictionary);
  return dictionary;
}

function ofDictionary({ dictionary: valueType }: Arrow.Dictionary): Conversion {
  const type = typeOfArrow(valueType);
  return {
    type,
    read: ({ dictionary, values: keys, length }, nulls) => {
      if (!dictionary) throw new Error('its dictionary is missing');
      checkLength(keys.length, length);
      const { values, entries } = dictionaryOf(dictionary, type);
      const [rows, size] = [new Int32Array(length), dictionary.length];
      for (let row = 0; row < length; row++) {
        const key = Number(keys[row]);
        if (!nulls?.[row] && !(key >= 0 && key < size)) throw new Error('a key is outside its dictionary');
        rows[row] = nulls?.[row] ? size : key;
      }
      if (!entries) return takeRows({ rowCount: size + 1, columns: [values] }, rows).columns[0];
      const flags = new Uint8Array(length);
      for (let row = 0; row < length; row++) if (values.nulls?.[rows[row]]) [flags[row], rows[row]] = [1, 0];
      return withNulls({ kind: 'dictionary', codes: rows, entries }, flags);
    },
  };
}

function childRows(child: Arrow.Data, start: number, length: number): Arrow.Data {
  checkLength(child.length, start + length);
  return child.slice(start, length);
}

function unionJson(data: Arrow.Data, { mode, typeIdToChildIndex }: Arrow.Union): JsonReader {
  const variants = data.children.map(jsonOf);
  return (row) => {
    const variant = typeIdToChildIndex[data.typeIds[row]];
    const index = mode === UnionMode.Dense ? data.valueOffsets[row] : row;
    if (!(index >= 0 && index < data.children[variant]?.length)) throw new Error('a union names a missing value');
    return variants[variant](index);
  };
}

function nestedJson(data: Arrow.Data): JsonReader {
  const { type, length, children } = data;
  if (ArrowType.isUnion(type)) return unionJson(data, type);
  if (ArrowType.isStruct(type)) {
    return jsonStructs(
      type.children.map(({ name }) => name),
      children.map((child) => jsonOf(childRows(child, 0, length))),
    );
  }
  if (ArrowType.isFixedSizeList(type)) {
    const items = jsonOf(childRows(children[0], 0, length * type.listSize));
    return jsonLists(
      new Int32Array(length + 1).map((_, row) => row * type.listSize),
      items,
    );
  }
  const { first, offsets } = offsetsOf(data, children[0].length);
  const items = childRows(children[0], first, offsets[length]);
  if (!ArrowType.isMap(type)) return jsonLists(offsets, jsonOf(items));
  return jsonMaps(offsets, jsonOf(items.children[0]), jsonOf(items.children[1]));
}

function isNested(type: ArrowType): boolean {
  if (ArrowType.isDictionary(type)) return false;
  return ArrowType.isStruct(type) || (type.children?.length ?? 0) > 0;
}

function jsonOf(data: Arrow.Data): JsonReader {
  const { type, length } = data;
  if (ArrowType.isDictionary(type) && isNested(type.dictionary)) {
    const values = valuesOfColumn(fromArrowData(data), TEXT, length);
    return (row) => String(values[row]);
  }
  if (!isNested(type)) return jsonReader(fromArrowData(data), typeOfArrow(type), length);
  const [read, nulls] = [nestedJson(data), nullsOf(data)];
  return (row) => (nulls?.[row] ? 'null' : read(row));
}

const NESTED: Conversion = {
  type: TEXT,
  read: (data) => {
    const read = jsonOf(data);
    const texts = Array.from({ length: data.length }, (_, row) => read(row));
    return columnFromValues(
      texts.map((text) => (text === 'null' ? null : text)),
      TEXT,
    );
  },
};

function conversionOf(type: ArrowType): Conversion {
  if (ArrowType.isInt(type)) return ofInteger(type);
  if (ArrowType.isFloat(type)) return ofFloat(type);
  if (ArrowType.isDecimal(type)) return ofDecimal(type);
  if (ArrowType.isUtf8(type) || ArrowType.isLargeUtf8(type) || ArrowType.isUtf8View(type)) {
    return { type: TEXT, read: (data, nulls) => checkedText(byteStrings(data, nulls)) };
  }
  if (
    [ArrowType.isBinary, ArrowType.isLargeBinary, ArrowType.isBinaryView, ArrowType.isFixedSizeBinary].some((is) =>
      is(type),
    )
  ) {
    return { type: BYTEA, read: (data, nulls) => byteaOf(byteStrings(data, nulls)) };
  }
  if (ArrowType.isBool(type)) {
    const read: Conversion['read'] = (data, nulls) => ({
      kind: 'numbers',
      values: new Int32Array(flagsOf(data.values, data, true)).map((value, row) => (nulls?.[row] ? 0 : value)),
    });
    return { type: BOOLEAN, read };
  }
  if (ArrowType.isDate(type)) {
    return type.unit === DateUnit.DAY ? ofWords(DATE, 1, signedIntegers) : ofScaled(DATE, [1, MILLISECONDS_IN_DAY]);
  }
  if (ArrowType.isTimestamp(type)) return ofScaled(type.timezone ? TIMESTAMPTZ : TIMESTAMP, MICROS_IN_UNIT[type.unit]);
  if (ArrowType.isTime(type)) return ofTime(type);
  if (ArrowType.isInterval(type)) return ofInterval(type);
  if (ArrowType.isDuration(type)) return ofDuration(type);
  if (ArrowType.isDictionary(type)) return ofDictionary(type);
  if (ArrowType.isNull(type)) {
    return { type: INTEGER, read: ({ length }) => ({ kind: 'numbers', values: new Int32Array(length) }) };
  }
  if (isNested(type)) return NESTED;
  throw new PlanisphereError('UNSUPPORTED', `the Arrow type ${String(type)} is not supported`);
}

/** The SQL type of an Arrow type. Nested types are JSON text. */
export function typeOfArrow(type: Arrow.DataType): DataType {
  return conversionOf(type).type;
}

/** One chunk of a vector, from any copy of the library. The column may share its memory. Unsound buffers are an `Error`. */
export function fromArrowData(data: Arrow.Data): ColumnData {
  const nulls = nullsOf(data);
  const column = conversionOf(data.type).read(data, nulls);
  return column.nulls ? column : withNulls(column, nulls);
}
