import {
  type DataType,
  integerRange,
  isExactType,
  parseValue,
  PlanisphereError,
  scaleOf,
  type TextType,
  type Value,
} from '@planisphere/cascades';
import { type ColumnData, columnFromValues, viewOf, withNulls } from '@planisphere/runtime';
import type { Dialect } from './dialect.js';
import { FaultError } from './fault.js';
import { BARE, ESCAPED, type FieldSpans, isBlank } from './record-scanner.js';
import { readBoolean, readDate, readExact, readFloat, readTime, readTimestamp } from './usual-spellings.js';

const WORD_BYTES = 4;

/** Text is NULL only when bare. Other types have no empty value, so a blank field is NULL however it is written. */
function findNulls(
  { window: { bytes }, starts, ends, quoting }: FieldSpans,
  nullText: string,
  isText: boolean,
): Uint8Array {
  const spelling = Buffer.from(nullText);
  const nulls = new Uint8Array(starts.length);
  for (let row = 0; row < nulls.length; row++) {
    const length = ends[row] - starts[row];
    if (!isText && isBlank(bytes, starts[row], ends[row])) nulls[row] = 1;
    if (length !== spelling.length || (isText && quoting[row] !== BARE)) continue;
    let matched = 0;
    while (matched < length && bytes[starts[row] + matched] === spelling[matched]) matched++;
    if (matched === length) nulls[row] = 1;
  }
  return nulls;
}

/** Copies a field without its escapes, and gives the position after it in `target`. */
function unescape(
  { window: { bytes }, starts, ends }: FieldSpans,
  row: number,
  { quote, escape }: Dialect,
  target: Uint8Array,
  at: number,
): number {
  let to = at;
  for (let from = starts[row]; from < ends[row]; from++) {
    if (bytes[from] === escape && (bytes[from + 1] === quote || bytes[from + 1] === escape)) from++;
    target[to++] = bytes[from];
  }
  return to;
}

export function fieldText(spans: FieldSpans, row: number, dialect: Dialect): string {
  const { window, starts, ends, quoting } = spans;
  if (quoting[row] !== ESCAPED) return window.bytes.toString('utf8', starts[row], ends[row]);
  const bytes = Buffer.alloc(ends[row] - starts[row]);
  return bytes.toString('utf8', 0, unescape(spans, row, dialect, bytes, 0));
}

function parseField(spans: FieldSpans, row: number, type: DataType, dialect: Dialect): Value {
  try {
    return parseValue(fieldText(spans, row, dialect), type);
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    throw new FaultError({ code: error.code, message: error.message, offset: spans.window.offset + spans.starts[row] });
  }
}

function decodeValues(spans: FieldSpans, nulls: Uint8Array, type: DataType, dialect: Dialect): ColumnData {
  return columnFromValues(
    Array.from(nulls, (isNull, row) => (isNull ? null : parseField(spans, row, type, dialect))),
    type,
  );
}

function characterCount(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at] & 0xc0) !== 0x80) count++;
  return count;
}

function decodeText(spans: FieldSpans, nulls: Uint8Array, type: TextType, dialect: Dialect): ColumnData {
  const { starts, ends, quoting } = spans;
  const limit = type.length ?? 2 ** 30;
  let most = 0;
  for (let row = 0; row < starts.length; row++) most += ends[row] - starts[row];
  const offsets = new Int32Array(starts.length + 1);
  const bytes = Buffer.alloc(most + WORD_BYTES);
  const [source, target] = [viewOf(spans.window.bytes), viewOf(bytes)];
  for (let row = 0; row < starts.length; row++) {
    const at = offsets[row];
    let length = nulls[row] === 0 ? ends[row] - starts[row] : 0;
    if (quoting[row] === ESCAPED) length = unescape(spans, row, dialect, bytes, at) - at;
    else
      for (let i = 0; i < length; i += WORD_BYTES)
        target.setInt32(at + i, source.getInt32(starts[row] + i, true), true);
    if (length > limit && characterCount(bytes, at, at + length) > limit) {
      length = bytes.write(String(parseField(spans, row, type, dialect)), at);
    }
    offsets[row + 1] = at + length;
  }
  return withNulls({ kind: 'text', offsets, bytes }, nulls);
}

/** A loop for each type, so that each calls one function and V8 inlines it. NaN marks the rows that are left. */
function readUsualSpellings(
  { window: { bytes }, starts, ends }: FieldSpans,
  type: DataType,
  values: Float64Array,
): void {
  const rowCount = values.length;
  if (isExactType(type)) {
    const scale = scaleOf(type);
    for (let row = 0; row < rowCount; row++) values[row] = readExact(bytes, starts[row], ends[row], scale);
  } else if (type.kind === 'date') {
    for (let row = 0; row < rowCount; row++) values[row] = readDate(bytes, starts[row], ends[row]);
  } else if (type.kind === 'double' || type.kind === 'real') {
    for (let row = 0; row < rowCount; row++) values[row] = readFloat(bytes, starts[row], ends[row]);
    if (type.kind === 'real') values.set(Float32Array.from(values));
  } else {
    const read = type.kind === 'boolean' ? readBoolean : type.kind === 'time' ? readTime : readTimestamp;
    for (let row = 0; row < rowCount; row++) values[row] = read(bytes, starts[row], ends[row]);
  }
}

function decodeNumbers(spans: FieldSpans, nulls: Uint8Array, type: DataType, dialect: Dialect): ColumnData {
  const values = new Float64Array(nulls.length);
  readUsualSpellings(spans, type, values);
  const [least, most] = isExactType(type) ? integerRange(type).map(Number) : [-Infinity, Infinity];
  for (let row = 0; row < values.length; row++) {
    if (nulls[row] !== 0) values[row] = 0;
    else if (!(values[row] >= least && values[row] <= most)) {
      const value = parseField(spans, row, type, dialect);
      if (typeof value === 'bigint') return decodeValues(spans, nulls, type, dialect);
      values[row] = Number(value);
    }
  }
  return withNulls({ kind: 'numbers', values }, nulls);
}

/** One field of every record, as a column. */
export function decodeField(spans: FieldSpans, type: DataType, dialect: Dialect): ColumnData {
  const nulls = findNulls(spans, dialect.nullText, type.kind === 'text' || type.kind === 'bytea');
  if (type.kind === 'text') return decodeText(spans, nulls, type, dialect);
  if (type.kind === 'bytea' || type.kind === 'interval') return decodeValues(spans, nulls, type, dialect);
  return decodeNumbers(spans, nulls, type, dialect);
}
