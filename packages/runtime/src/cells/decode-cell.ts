import type { DataType } from '@planisphere/cascades';
import { type Address, bytesAt, float64At, int32At, offsetOf, slabAt } from '../memory/slabs.js';
import { gather, isWorthCoding, withNulls } from './batches.js';
import { bitmapBytes, hasBit } from './bitmap.js';
import type { Cell, CellColumn, TextEncoding, Width } from './cell.js';
import type { ColumnData, RowBatch, TextData } from './column-data.js';
import { numberReader, tripleReader, type ValueReader } from './column-values.js';
import { bufferOf, stringReader, takeText } from './text-data.js';

/** An array of numbers in any `Width`. */
export type NumberArray = Int8Array | Int16Array | Int32Array | Float64Array;

/** A view of a cell's numbers or codes. */
export function numbersAt(address: Address, width: Width, length: number): NumberArray {
  const slab = slabAt(address);
  const all = width === 1 ? slab.int8 : width === 2 ? slab.int16 : width === 4 ? slab.int32 : slab.float64;
  const first = offsetOf(address) / width;
  return all.subarray(first, first + length);
}

/** A view of a cell's text, or of its dictionary's entries. */
export function textAt(encoding: TextEncoding, length: number): TextData {
  const offsets = int32At(encoding.offsets, length + 1);
  return { kind: 'text', offsets, bytes: bytesAt(encoding.bytes, offsets[length]) };
}

/** A view of a `validity` or `live` bitmap, if there is one. */
export function bitmapAt(address: Address | undefined, rowCount: number): Uint8Array | undefined {
  return address === undefined ? undefined : bytesAt(address, bitmapBytes(rowCount));
}

let ascending = new Int32Array(0);

/** The numbers from 0 to `rowCount - 1`. All callers share the array, so none may change it. */
export function allRows(rowCount: number): Int32Array {
  if (ascending.length < rowCount) {
    ascending = new Int32Array(2 * rowCount);
    for (let row = 0; row < ascending.length; row++) ascending[row] = row;
  }
  return ascending.subarray(0, rowCount);
}

/** The given rows of an array of at most 32 bits a value. It keeps the narrow kinds out of `gather`. */
function takeIntegers(values: NumberArray, rows: Int32Array): Int32Array {
  const taken = new Int32Array(rows.length);
  for (let i = 0; i < rows.length; i++) taken[i] = values[rows[i]];
  return taken;
}

function decodeValues(
  column: CellColumn,
  rowCount: number,
  rows: Int32Array,
  nulls: Uint8Array | undefined,
): ColumnData {
  switch (column.kind) {
    case 'numbers': {
      const values = numbersAt(column.values, column.width, rowCount);
      const isWide = values instanceof Float64Array;
      return {
        kind: 'numbers',
        values: isWide ? gather(new Float64Array(rows.length), values, rows) : takeIntegers(values, rows),
      };
    }
    case 'triples': {
      const parts = float64At(column.values, 3 * rowCount);
      return { kind: 'triples', values: gather(new Float64Array(3 * rows.length), parts, rows, 3) };
    }
    case 'text':
      return takeText(textAt(column, rowCount), rows);
    case 'dictionary': {
      const codes = takeIntegers(numbersAt(column.codes, column.width, rowCount), rows);
      const entries = textAt(column.entries, column.size);
      if (!isWorthCoding(column.size, rows.length)) return takeText(entries, codes, nulls);
      const read = stringReader(entries, column.size);
      return { kind: 'dictionary', codes, entries: Array.from({ length: column.size }, (_, code) => read(code)) };
    }
  }
}

/** Copies the given rows of one column out of shared memory. */
export function decodeColumn(cell: Cell, position: number, rows: Int32Array): ColumnData {
  const column = cell.columns[position];
  const validity = bitmapAt(column.validity, cell.rowCount);
  const nulls = validity && new Uint8Array(rows.length).map((_, i) => (hasBit(validity, rows[i]) ? 0 : 1));
  return withNulls(decodeValues(column, cell.rowCount, rows, nulls), nulls);
}

/** Copies the given rows, or all of them, out of shared memory. */
export function decodeCell(cell: Cell, rows = allRows(cell.rowCount)): RowBatch {
  return { rowCount: rows.length, columns: cell.columns.map((_, position) => decodeColumn(cell, position, rows)) };
}

function textReader({ offsets, bytes }: TextData): ValueReader {
  const buffer = bufferOf(bytes);
  return (row) => buffer.toString('utf8', offsets[row], offsets[row + 1]);
}

function presentValueReader(column: CellColumn, type: DataType, rowCount: number): ValueReader {
  switch (column.kind) {
    case 'numbers':
      return numberReader(numbersAt(column.values, column.width, rowCount), type);
    case 'triples':
      return tripleReader(float64At(column.values, 3 * rowCount), type);
    case 'text':
      return textReader(textAt(column, rowCount));
    case 'dictionary': {
      const codes = numbersAt(column.codes, column.width, rowCount);
      const readEntry = textReader(textAt(column.entries, column.size));
      return (row) => readEntry(codes[row]);
    }
  }
}

/** Reads single values of a column where they lie. It is valid for as long as the cell is. */
export function cellValueReader(cell: Cell, position: number, type: DataType): ValueReader {
  const column = cell.columns[position];
  const read = presentValueReader(column, type, cell.rowCount);
  const validity = bitmapAt(column.validity, cell.rowCount);
  return validity ? (row) => (hasBit(validity, row) ? read(row) : null) : read;
}
