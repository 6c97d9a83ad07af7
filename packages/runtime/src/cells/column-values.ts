import type { DataType, Interval, Value } from '@planisphere/cascades';
import { readWide, writeWide } from '../values/wide.js';
import type { ColumnData } from './column-data.js';
import { stringReader, textFromStrings } from './text-data.js';

/** Gives the value of a row. */
export type ValueReader = (row: number) => Value;

/** Reads the three numbers of each row as an interval or a wide integer. */
export function tripleReader(parts: Float64Array, type: DataType): ValueReader {
  return type.kind === 'interval'
    ? (row) => ({ months: parts[3 * row], days: parts[3 * row + 1], micros: parts[3 * row + 2] })
    : (row) => readWide(parts[3 * row], parts[3 * row + 1], parts[3 * row + 2]);
}

/** Reads each row's number as a value of the type. */
export function numberReader(values: ArrayLike<number>, type: DataType): ValueReader {
  return type.kind === 'boolean' ? (row) => values[row] !== 0 : (row) => values[row];
}

function presentValueReader(data: ColumnData, type: DataType, rowCount: number): ValueReader {
  switch (data.kind) {
    case 'numbers':
      return numberReader(data.values, type);
    case 'triples':
      return tripleReader(data.values, type);
    case 'text':
      return stringReader(data, rowCount);
    case 'dictionary':
      return (row) => data.entries[data.codes[row]];
  }
}

/** Reads a column's rows as values. */
export function valueReader(data: ColumnData, type: DataType, rowCount: number): ValueReader {
  const [read, nulls] = [presentValueReader(data, type, rowCount), data.nulls];
  return nulls ? (row) => (nulls[row] ? null : read(row)) : read;
}

/** Every value of a column. */
export function valuesOfColumn(data: ColumnData, type: DataType, rowCount: number): Value[] {
  const read = valueReader(data, type, rowCount);
  const values = new Array<Value>(rowCount);
  for (let row = 0; row < rowCount; row++) values[row] = read(row);
  return values;
}

function isInterval(value: Value): value is Interval {
  return typeof value === 'object' && value !== null;
}

function triplesFromValues(values: readonly Value[]): ColumnData {
  const parts = new Float64Array(3 * values.length);
  values.forEach((value, row) => {
    if (isInterval(value)) parts.set([value.months, value.days, value.micros], 3 * row);
    else if (typeof value === 'number' || typeof value === 'bigint') writeWide(parts, 3 * row, value);
  });
  return { kind: 'triples', values: parts };
}

function presentValues(values: readonly Value[], type: DataType): ColumnData {
  if (type.kind === 'text' || type.kind === 'bytea') {
    return textFromStrings(values.map((value) => (typeof value === 'string' ? value : '')));
  }
  if (type.kind === 'interval' || values.some((value) => typeof value === 'bigint')) return triplesFromValues(values);
  const numbers = new Float64Array(values.length);
  for (let row = 0; row < values.length; row++) numbers[row] = Number(values[row]);
  return { kind: 'numbers', values: numbers };
}

/** A column that holds the values. */
export function columnFromValues(values: readonly Value[], type: DataType): ColumnData {
  const data = presentValues(values, type);
  if (!values.includes(null)) return data;
  const nulls = new Uint8Array(values.length);
  for (let row = 0; row < values.length; row++) if (values[row] === null) nulls[row] = 1;
  return { ...data, nulls };
}
