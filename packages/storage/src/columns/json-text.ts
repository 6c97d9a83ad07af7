import { type DataType, formatterFor, isExactType, isFloatType, type Value } from '@planisphere/cascades';
import { type ColumnData, valueReader } from '@planisphere/runtime';

/** Gives a row's value as JSON. */
export type JsonReader = (row: number) => string;

/** Spells values as JSON. Numbers keep every digit, and what JSON has no form for is a string. */
export function jsonSpeller(type: DataType): (value: Value) => string {
  const format = formatterFor(type);
  return (value) => {
    if (value === null || typeof value === 'boolean') return String(value);
    const isNumber = isExactType(type) || (isFloatType(type) && Number.isFinite(value));
    return isNumber ? format(value) : JSON.stringify(format(value));
  };
}

export function jsonReader(data: ColumnData, type: DataType, rowCount: number): JsonReader {
  const [read, spell] = [valueReader(data, type, rowCount), jsonSpeller(type)];
  return (row) => spell(read(row));
}

function joined(read: JsonReader, start: number, end: number): string {
  const items: string[] = [];
  for (let item = start; item < end; item++) items.push(read(item));
  return items.join(',');
}

/** Row `i` is an array of the items from `offsets[i]` to `offsets[i + 1]`. */
export function jsonLists(offsets: ArrayLike<number>, items: JsonReader): JsonReader {
  return (row) => `[${joined(items, offsets[row], offsets[row + 1])}]`;
}

/** As `jsonLists`, for objects. A key that is not text becomes the string of its JSON. */
export function jsonMaps(offsets: ArrayLike<number>, keys: JsonReader, values: JsonReader): JsonReader {
  const entries: JsonReader = (entry) => {
    const key = keys(entry);
    return `${key.startsWith('"') ? key : JSON.stringify(key)}:${values(entry)}`;
  };
  return (row) => `{${joined(entries, offsets[row], offsets[row + 1])}}`;
}

export function jsonStructs(names: readonly string[], fields: readonly JsonReader[]): JsonReader {
  const keys = names.map((name) => JSON.stringify(name));
  return (row) => `{${fields.map((read, field) => `${keys[field]}:${read(row)}`).join(',')}}`;
}
