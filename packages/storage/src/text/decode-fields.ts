import {
  type DataType,
  integerRange,
  isExactType,
  isFloatType,
  isIntegerType,
  isNumericType,
  PlanisphereError,
  scaleOf,
  type TextType,
  type Value,
} from '@planisphere/cascades';
import { type ColumnData, columnFromValues, viewOf, withNulls, writeWide } from '@planisphere/runtime';
import { FaultError } from './fault.js';
import { type FieldSpans, fieldText } from './record-scanner.js';
import { hasDate, parseSpelled, type Spelling } from './spelling.js';
import {
  readBoolean,
  readDate,
  readExact,
  readFloat,
  readShortDigits,
  readTime,
  readTimestamp,
  readWideInteger,
} from './usual-spellings.js';

const WORD_BYTES = 4;
const NO_BYTE = -1;

function parseField(spans: FieldSpans, row: number, type: DataType, spelling: Spelling): Value {
  const text = fieldText(spans, row);
  try {
    return parseSpelled(text, type, spelling);
  } catch (error) {
    if (!(error instanceof PlanisphereError)) throw error;
    let { message } = error;
    if (isNumericType(type) && spelling.decimalMark !== 'ambiguous') {
      if (spelling.decimalMark === ',')
        message = message.replace(/".*"/s, () => `"${text.slice(0, 80)}" with a decimal comma`);
      else if (/^[-+\d.]+,[\d.,]+$/.test(text)) message += "; DECIMAL_SEPARATOR ',' or '.' says what its comma means";
    }
    throw new FaultError({ code: error.code, message, offset: spans.window.offset + spans.starts[row] });
  }
}

function decodeValues(spans: FieldSpans, type: DataType, spelling: Spelling): ColumnData {
  return columnFromValues(
    Array.from(spans.nulls, (isNull, row) => (isNull ? null : parseField(spans, row, type, spelling))),
    type,
  );
}

function characterCount(bytes: Uint8Array, start: number, end: number): number {
  let count = 0;
  for (let at = start; at < end; at++) if ((bytes[at] & 0xc0) !== 0x80) count++;
  return count;
}

function decodeText(spans: FieldSpans, type: TextType): ColumnData {
  const { starts, ends, nulls } = spans;
  const limit = type.length ?? 2 ** 30;
  let most = 0;
  for (let row = 0; row < starts.length; row++) most += ends[row] - starts[row];
  const offsets = new Int32Array(starts.length + 1);
  const bytes = Buffer.allocUnsafeSlow(most + WORD_BYTES);
  const source = spans.window.view;
  const target = viewOf(bytes);
  let at = 0;
  for (let row = 0; row < starts.length; row++) {
    const start = starts[row];
    let length = nulls[row] === 0 ? ends[row] - start : 0;
    for (let i = 0; i < length; i += WORD_BYTES) target.setInt32(at + i, source.getInt32(start + i, true), true);
    if (length > limit && characterCount(bytes, at, at + length) > limit) {
      length = bytes.write(String(parseField(spans, row, type, {})), at);
    }
    at += length;
    offsets[row + 1] = at;
  }
  return withNulls({ kind: 'text', offsets, bytes: bytes.subarray(0, at) }, nulls);
}

// A loop for each type, so that each calls one function and V8 inlines it.

function readExacts(
  { window: { bytes }, starts, ends }: FieldSpans,
  values: Float64Array,
  scale: number,
  mark: number,
): void {
  for (let row = 0; row < values.length; row++) values[row] = readExact(bytes, starts[row], ends[row], scale, mark);
}

function readIntegers({ window: { bytes, view }, starts, ends }: FieldSpans, values: Float64Array, mark: number): void {
  for (let row = 0; row < values.length; row++) {
    const short = readShortDigits(view, starts[row], ends[row]);
    values[row] = short >= 0 ? short : readExact(bytes, starts[row], ends[row], 0, mark);
  }
}

function readFloats({ window: { bytes }, starts, ends }: FieldSpans, values: Float64Array, mark: number): void {
  for (let row = 0; row < values.length; row++) values[row] = readFloat(bytes, starts[row], ends[row], mark);
}

function readDates(
  { window: { bytes }, starts, ends }: FieldSpans,
  values: Float64Array,
  { dayFirst }: Spelling,
): void {
  for (let row = 0; row < values.length; row++) values[row] = readDate(bytes, starts[row], ends[row], dayFirst);
}

function readTimestamps(spans: FieldSpans, values: Float64Array, { dayFirst }: Spelling, isInstant: boolean): void {
  const { window, starts, ends } = spans;
  for (let row = 0; row < values.length; row++) {
    values[row] = readTimestamp(window.bytes, starts[row], ends[row], dayFirst, isInstant);
  }
}

/** NaN marks the rows that are left. */
function readUsualSpellings(spans: FieldSpans, type: DataType, spelling: Spelling): Float64Array {
  const { window, starts, ends } = spans;
  const values = new Float64Array(starts.length);
  const { decimalMark = '.', dateFormat } = spelling;
  const mark = decimalMark === 'ambiguous' ? NO_BYTE : decimalMark.charCodeAt(0);
  if (isIntegerType(type)) readIntegers(spans, values, mark);
  else if (isExactType(type)) readExacts(spans, values, scaleOf(type), mark);
  else if (isFloatType(type)) readFloats(spans, values, mark);
  else if (hasDate(type) && dateFormat !== undefined) values.fill(NaN);
  else if (type.kind === 'date') readDates(spans, values, spelling);
  else if (hasDate(type)) readTimestamps(spans, values, spelling, type.kind === 'timestamptz');
  else {
    const read = type.kind === 'boolean' ? readBoolean : readTime;
    for (let row = 0; row < values.length; row++) values[row] = read(window.bytes, starts[row], ends[row]);
  }
  if (type.kind === 'real') values.set(Float32Array.from(values));
  return values;
}

/** Gives false at a value that one number cannot hold. */
function readOtherSpellings(spans: FieldSpans, values: Float64Array, type: DataType, spelling: Spelling): boolean {
  const { nulls } = spans;
  const [least, most] = isExactType(type) ? integerRange(type).map(Number) : [-Infinity, Infinity];
  for (let row = 0; row < values.length; row++) {
    if (nulls[row] !== 0) values[row] = 0;
    else if (!(values[row] >= least && values[row] <= most)) {
      const value = parseField(spans, row, type, spelling);
      if (typeof value === 'bigint') return false;
      values[row] = Number(value);
    }
  }
  return true;
}

/** `usual` has the values that were read already, and NaN for the others. */
function decodeWide(spans: FieldSpans, usual: Float64Array, type: DataType, spelling: Spelling): ColumnData {
  const { window, starts, ends, nulls } = spans;
  const values = new Float64Array(3 * usual.length);
  for (let row = 0; row < usual.length; row++) {
    if (nulls[row] !== 0) continue;
    if (!Number.isNaN(usual[row])) values[3 * row] = usual[row];
    else if (!readWideInteger(window.bytes, starts[row], ends[row], values, 3 * row)) {
      const value = parseField(spans, row, type, spelling);
      writeWide(values, 3 * row, typeof value === 'bigint' ? value : Number(value));
    }
  }
  return withNulls({ kind: 'triples', values }, nulls);
}

/** One field of every record, as a column. */
export function decodeField(spans: FieldSpans, type: DataType, spelling: Spelling): ColumnData {
  if (type.kind === 'text') return decodeText(spans, type);
  if (type.kind === 'bytea' || type.kind === 'interval') return decodeValues(spans, type, spelling);
  const values = readUsualSpellings(spans, type, spelling);
  if (readOtherSpellings(spans, values, type, spelling)) return withNulls({ kind: 'numbers', values }, spans.nulls);
  return type.kind === 'bigint' ? decodeWide(spans, values, type, spelling) : decodeValues(spans, type, spelling);
}
