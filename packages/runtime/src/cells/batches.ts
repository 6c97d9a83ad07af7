import type { ColumnData, RowBatch, TextData } from './column-data.js';
import { plainText, takeText } from './text-data.js';

type Writable = Uint8Array | Int32Array | Float64Array;

/** Making a string of an entry costs as much as copying the text of this many rows. */
const ROWS_AN_ENTRY = 8;

export function isWorthCoding(entries: number, rows: number): boolean {
  return ROWS_AN_ENTRY * entries <= rows;
}

/** A column and its length. */
export interface ColumnPart {
  readonly data: ColumnData;
  readonly rowCount: number;
}

/** Fills `target` with the given rows of `source`, each of `width` elements. V8 slows down past four kinds of array. */
export function gather<Target extends Writable>(target: Target, source: Writable, rows: Int32Array, width = 1): Target {
  if (width === 1) {
    for (let i = 0; i < rows.length; i++) target[i] = source[rows[i]];
    return target;
  }
  for (let part = 0; part < width; part++) {
    for (let i = 0; i < rows.length; i++) target[width * i + part] = source[width * rows[i] + part];
  }
  return target;
}

/** The column with these NULL flags, which are left out when none is set. */
export function withNulls(data: ColumnData, nulls: Uint8Array | undefined): ColumnData {
  return nulls?.includes(1) ? { ...data, nulls } : data;
}

function sliceValues(data: ColumnData, start: number, end: number): ColumnData {
  switch (data.kind) {
    case 'numbers':
      return { kind: 'numbers', values: data.values.subarray(start, end) };
    case 'triples':
      return { kind: 'triples', values: data.values.subarray(3 * start, 3 * end) };
    case 'text':
      return { kind: 'text', offsets: data.offsets.subarray(start, end + 1), bytes: data.bytes };
    case 'dictionary':
      return { kind: 'dictionary', codes: data.codes.subarray(start, end), entries: data.entries };
  }
}

/** The rows from `start` to `end`, on the same memory. */
export function sliceBatch(batch: RowBatch, start: number, end: number): RowBatch {
  if (start === 0 && end === batch.rowCount) return batch;
  const slice = (data: ColumnData): ColumnData =>
    withNulls(sliceValues(data, start, end), data.nulls?.subarray(start, end));
  return { rowCount: end - start, columns: batch.columns.map(slice) };
}

export function splitEvenly(batch: RowBatch, length: number): RowBatch[] {
  const boundary = (piece: number): number => Math.floor((piece * batch.rowCount) / length);
  return Array.from({ length }, (_, piece) => sliceBatch(batch, boundary(piece), boundary(piece + 1)));
}

function takeValues(data: ColumnData, rows: Int32Array): ColumnData {
  switch (data.kind) {
    case 'numbers': {
      const target = data.values instanceof Int32Array ? new Int32Array(rows.length) : new Float64Array(rows.length);
      return { kind: 'numbers', values: gather(target, data.values, rows) };
    }
    case 'triples':
      return { kind: 'triples', values: gather(new Float64Array(3 * rows.length), data.values, rows, 3) };
    case 'text':
      return takeText(data, rows);
    case 'dictionary':
      return {
        kind: 'dictionary',
        codes: gather(new Int32Array(rows.length), data.codes, rows),
        entries: data.entries,
      };
  }
}

/** A copy of the given rows, in that order. */
export function takeRows(batch: RowBatch, rows: Int32Array): RowBatch {
  const take = (data: ColumnData): ColumnData =>
    withNulls(takeValues(data, rows), data.nulls && gather(new Uint8Array(rows.length), data.nulls, rows));
  return { rowCount: rows.length, columns: batch.columns.map(take) };
}

function concatText(parts: readonly { text: TextData; rowCount: number }[], totalRows: number): TextData {
  const used = parts.map(({ text, rowCount }) => text.bytes.subarray(text.offsets[0], text.offsets[rowCount]));
  const bytes = new Uint8Array(used.reduce((sum, { length }) => sum + length, 0));
  const offsets = new Int32Array(totalRows + 1);
  let next = 0;
  parts.forEach(({ text, rowCount }, index) => {
    bytes.set(used[index], offsets[next]);
    const shift = offsets[next] - text.offsets[0];
    for (let row = 1; row <= rowCount; row++) offsets[++next] = text.offsets[row] + shift;
  });
  return { kind: 'text', offsets, bytes };
}

/** The codes of all parts, if each has a dictionary, and those are one or are small beside the rows. */
function concatCodes(parts: readonly ColumnPart[], totalRows: number): ColumnData | undefined {
  const coded = parts.flatMap(({ data, rowCount }) => (data.kind === 'dictionary' ? { ...data, rowCount } : []));
  if (coded.length < parts.length) return undefined;
  const dictionaries = [...new Set(coded.map(({ entries }) => entries))];
  const isShared = dictionaries.length === 1;
  if (
    !isShared &&
    !isWorthCoding(
      dictionaries.reduce((sum, { length }) => sum + length, 0),
      totalRows,
    )
  )
    return undefined;
  const entries = isShared ? dictionaries[0] : [...new Set(dictionaries.flat())];
  const places = new Map(isShared ? [] : entries.map((entry, code) => [entry, code]));
  const codes = new Int32Array(totalRows);
  let next = 0;
  for (const part of coded) {
    const [own, target] = [part.codes.subarray(0, part.rowCount), codes.subarray(next, (next += part.rowCount))];
    if (isShared) target.set(own);
    else
      gather(
        target,
        Int32Array.from(part.entries, (entry) => places.get(entry) ?? 0),
        own,
      );
  }
  return { kind: 'dictionary', codes, entries };
}

function concatValues(parts: readonly ColumnPart[], totalRows: number): ColumnData {
  const texts = parts.flatMap(({ data, rowCount }) => ('values' in data ? [] : [{ text: plainText(data), rowCount }]));
  if (texts.length > 0) return concatText(texts, totalRows);
  const width = parts.some(({ data }) => data.kind === 'triples') ? 3 : 1;
  const isNarrow = parts.every(({ data }) => data.kind === 'numbers' && data.values instanceof Int32Array);
  const values = isNarrow ? new Int32Array(totalRows) : new Float64Array(width * totalRows);
  let next = 0;
  for (const { data, rowCount } of parts) {
    if (data.kind === 'numbers' && width === 3) {
      for (let row = 0; row < rowCount; row++) values[next + 3 * row] = data.values[row];
    } else if ('values' in data) values.set(data.values.subarray(0, width * rowCount), next);
    next += width * rowCount;
  }
  return values instanceof Float64Array && width === 3 ? { kind: 'triples', values } : { kind: 'numbers', values };
}

/** A copy of the rows of all parts, of which there is at least one. */
export function concatColumns(parts: readonly ColumnPart[]): ColumnData {
  const totalRows = parts.reduce((sum, { rowCount }) => sum + rowCount, 0);
  const nulls = parts.some(({ data }) => data.nulls) ? new Uint8Array(totalRows) : undefined;
  let next = 0;
  for (const { data, rowCount } of parts) {
    if (data.nulls) nulls?.set(data.nulls.subarray(0, rowCount), next);
    next += rowCount;
  }
  return withNulls(concatCodes(parts, totalRows) ?? concatValues(parts, totalRows), nulls);
}

/** A copy of the rows of all batches, of which there is at least one. */
export function concatBatches(batches: readonly RowBatch[]): RowBatch {
  return {
    rowCount: rowCountOf(batches),
    columns: batches[0].columns.map((_, position) =>
      concatColumns(batches.map(({ columns, rowCount }) => ({ data: columns[position], rowCount }))),
    ),
  };
}

/** The rows of all batches or cells together. */
export function rowCountOf(batches: readonly { readonly rowCount: number }[]): number {
  return batches.reduce((sum, { rowCount }) => sum + rowCount, 0);
}

function valueBytes(data: ColumnData, rowCount: number): number {
  if ('values' in data) return data.values.byteLength;
  if (data.kind === 'text') return 4 * rowCount + data.offsets[rowCount] - data.offsets[0];
  let characters = 0;
  for (let row = 0; row < rowCount; row++) characters += data.entries[data.codes[row]].length;
  return 4 * rowCount + characters;
}

/** About how many bytes the batch takes once its dictionaries are spelled out. */
export function plainBytesOf({ columns, rowCount }: RowBatch): number {
  return columns.reduce((sum, data) => sum + valueBytes(data, rowCount), 0);
}
