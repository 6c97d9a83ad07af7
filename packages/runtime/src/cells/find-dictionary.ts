import { hashBytes } from '../values/hash.js';
import { withNulls } from './batches.js';
import type { ColumnData, DictionaryData, TextData } from './column-data.js';
import { stringReader, takeText, textFromStrings, viewOf } from './text-data.js';

/** Any cell may have this many entries, so that a table's small cells never keep its scans from using codes. */
const ALWAYS_ALLOWED_ENTRIES = 2048;
const MIN_ROWS_AN_ENTRY = 4;
/** Text that is still nearly all distinct after this many rows would end past the limit. */
const TRIAL_ROWS = 4096;
const MAX_ENTRIES_AFTER_TRIAL = 0.92 * TRIAL_ROWS;

/** The entries are distinct and in byte order. A NULL row has code 0. */
export interface Dictionary {
  readonly codes: Int32Array;
  readonly entries: TextData;
}

function compareRows({ offsets, bytes }: TextData, left: number, right: number): number {
  const [leftLength, rightLength] = [offsets[left + 1] - offsets[left], offsets[right + 1] - offsets[right]];
  const shared = Math.min(leftLength, rightLength);
  for (let i = 0; i < shared; i++) {
    const difference = bytes[offsets[left] + i] - bytes[offsets[right] + i];
    if (difference !== 0) return difference;
  }
  return leftLength - rightLength;
}

function sameBytes(view: DataView, left: number, right: number, length: number): boolean {
  let i = 0;
  for (; i + 4 <= length; i += 4) if (view.getInt32(left + i, true) !== view.getInt32(right + i, true)) return false;
  for (; i < length; i++) if (view.getUint8(left + i) !== view.getUint8(right + i)) return false;
  return true;
}

/** Numbers the distinct values in `codes` as they appear, and gives the first row of each. */
function groupRows(
  text: ColumnData & TextData,
  codes: Int32Array,
  limit: number,
  trialRows: number,
): number[] | undefined {
  const { offsets, nulls } = text;
  const view = viewOf(text.bytes);
  const slots = new Int32Array(4 << (31 - Math.clz32(Math.min(limit, codes.length) + 1)));
  const mask = slots.length - 1;
  const firstRows: number[] = [];
  for (let row = 0; row < codes.length; row++) {
    if (row === trialRows && firstRows.length > MAX_ENTRIES_AFTER_TRIAL) return undefined;
    if (nulls !== undefined && nulls[row] !== 0) continue;
    const start = offsets[row];
    const length = offsets[row + 1] - start;
    let slot = hashBytes(0, view, start, length) & mask;
    for (; slots[slot] !== 0; slot = (slot + 1) & mask) {
      const first = firstRows[slots[slot] - 1];
      if (offsets[first + 1] - offsets[first] === length && sameBytes(view, offsets[first], start, length)) break;
    }
    if (slots[slot] === 0) slots[slot] = firstRows.push(row);
    if (firstRows.length > limit) return undefined;
    codes[row] = slots[slot] - 1;
  }
  return firstRows;
}

function recode(codes: Int32Array, newCodes: Int32Array, nulls: Uint8Array | undefined): Int32Array {
  for (let row = 0; row < codes.length; row++) codes[row] = nulls?.[row] ? 0 : newCodes[codes[row]];
  return codes;
}

function fromText(
  text: ColumnData & TextData,
  rowCount: number,
  limit: number,
  trialRows: number,
): Dictionary | undefined {
  const codes = new Int32Array(rowCount);
  const firstRows = groupRows(text, codes, limit, trialRows);
  if (!firstRows) return undefined;
  if (firstRows.length === 0) return { codes, entries: textFromStrings(['']) };
  const sorted = firstRows.sort((left, right) => compareRows(text, left, right));
  const ranks = new Int32Array(sorted.length);
  sorted.forEach((row, rank) => (ranks[codes[row]] = rank));
  return { codes: recode(codes, ranks, text.nulls), entries: takeText(text, sorted) };
}

function fromEntries(data: ColumnData & DictionaryData, rowCount: number, limit: number): Dictionary | undefined {
  const used: string[] = [];
  const places = new Int32Array(data.entries.length);
  const codes = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    if (data.nulls?.[row]) continue;
    const code = data.codes[row];
    if (places[code] === 0) places[code] = used.push(data.entries[code]);
    codes[row] = places[code] - 1;
  }
  const sorted = fromText(textFromStrings(used), used.length, limit, -1);
  return sorted && { codes: recode(codes, sorted.codes, data.nulls), entries: sorted.entries };
}

/** The sorted dictionary of a cell's text, or undefined if the text repeats too little to gain from one. */
export function findDictionary(
  data: ColumnData & (TextData | DictionaryData),
  rowCount: number,
): Dictionary | undefined {
  const limit = Math.max(ALWAYS_ALLOWED_ENTRIES, Math.floor(rowCount / MIN_ROWS_AN_ENTRY));
  return data.kind === 'text' ? fromText(data, rowCount, limit, TRIAL_ROWS) : fromEntries(data, rowCount, limit);
}

/** The column as codes into a dictionary, if it is text that repeats enough. Otherwise the column itself. */
export function withDictionary(data: ColumnData, rowCount: number): ColumnData {
  const dictionary = data.kind === 'text' && rowCount > 0 && findDictionary(data, rowCount);
  const size = dictionary ? dictionary.entries.offsets.length - 1 : 0;
  if (!dictionary || size === 0) return data;
  const read = stringReader(dictionary.entries, size);
  const entries = Array.from({ length: size }, (_, code) => read(code));
  return withNulls({ kind: 'dictionary', codes: dictionary.codes, entries }, data.nulls);
}
