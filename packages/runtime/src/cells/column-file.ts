import { type Address, bytesAt, SLAB_SPAN } from '../memory/slabs.js';
import { bitmapBytes } from './bitmap.js';
import type { Cell, CellColumn, TextEncoding, Width } from './cell.js';
import { textAt } from './decode-cell.js';
import { stringReader } from './text-data.js';

/** Lies in no slab, so that reading a column without loading it fails at once. */
export const NOT_LOADED: Address = -SLAB_SPAN;

const MAX_LISTED_BYTES = 256;

/** JSON has no infinite numbers. */
type Bound = number | string;

/** A column's encoding, without its addresses. */
export type ColumnShape =
  | {
      readonly kind: 'numbers';
      readonly width: Width;
      readonly min: Bound;
      readonly max: Bound;
      readonly sorted: boolean;
    }
  | { readonly kind: 'triples' | 'text' }
  | {
      readonly kind: 'dictionary';
      readonly width: 1 | 2;
      readonly size: number;
      readonly texts?: readonly string[] | undefined;
    };

/** Where an array lies in a file, and its length in memory. It is compressed if the two lengths differ. */
export type FiledArray = readonly [offset: number, storedBytes: number, bytes: number];

/** All that it takes to load one column of one cell, as plain JSON. */
export interface ColumnFile {
  /** An absolute path, or an `s3://` address. */
  readonly path: string;
  readonly shape: ColumnShape;
  /** In the order of `arraysOf`. */
  readonly arrays: readonly FiledArray[];
  /** The CRC-32 of the arrays as they are stored. */
  readonly checksum: number;
}

/** Every text that a column holds, if they are few and short. It takes no loading. */
export function fewTextsOf(column: CellColumn, rowCount: number): readonly string[] | undefined {
  if (column.kind !== 'dictionary' && column.kind !== 'text') return undefined;
  if (column.file) return column.file.shape.kind === 'dictionary' ? column.file.shape.texts : undefined;
  const length = column.kind === 'text' ? rowCount : column.size;
  const text = textAt(column.kind === 'text' ? column : column.entries, length);
  if (length + text.bytes.length > MAX_LISTED_BYTES) return undefined;
  const read = stringReader(text, length);
  return Array.from({ length }, (_, index) => read(index));
}

export function shapeOf(column: CellColumn, rowCount: number): ColumnShape {
  const boundOf = (value: number): Bound => (Number.isFinite(value) ? value : String(value));
  switch (column.kind) {
    case 'numbers': {
      const { kind, width, min, max, sorted } = column;
      return { kind, width, min: boundOf(min), max: boundOf(max), sorted };
    }
    case 'dictionary':
      return { kind: column.kind, width: column.width, size: column.size, texts: fewTextsOf(column, rowCount) };
    default:
      return { kind: column.kind };
  }
}

function textArrays(text: TextEncoding, length: number): Uint8Array[] {
  return [bytesAt(text.offsets, 4 * (length + 1)), textAt(text, length).bytes];
}

function valueArrays(column: CellColumn, rowCount: number): Uint8Array[] {
  switch (column.kind) {
    case 'numbers':
      return [bytesAt(column.values, column.width * rowCount)];
    case 'triples':
      return [bytesAt(column.values, 24 * rowCount)];
    case 'text':
      return textArrays(column, rowCount);
    case 'dictionary':
      return [bytesAt(column.codes, column.width * rowCount), ...textArrays(column.entries, column.size)];
  }
}

/** Views of a column's memory: its validity, which is empty without NULLs, and then the arrays of its encoding. */
export function arraysOf(column: CellColumn, rowCount: number): Uint8Array[] {
  const validity = column.validity === undefined ? new Uint8Array() : bytesAt(column.validity, bitmapBytes(rowCount));
  return [validity, ...valueArrays(column, rowCount)];
}

function valuesAt(shape: ColumnShape, [first, second, third]: readonly Address[]): CellColumn {
  switch (shape.kind) {
    case 'numbers': {
      const { kind, width, min, max, sorted } = shape;
      return { kind, width, values: first, min: Number(min), max: Number(max), sorted };
    }
    case 'triples':
      return { kind: 'triples', values: first };
    case 'text':
      return { kind: 'text', offsets: first, bytes: second };
    case 'dictionary': {
      const { kind, width, size } = shape;
      return { kind, width, codes: first, size, entries: { kind: 'text', offsets: second, bytes: third } };
    }
  }
}

/** A file's column, with its arrays at the given addresses. */
export function columnAt({ shape, arrays }: ColumnFile, [validity, ...addresses]: readonly Address[]): CellColumn {
  const [[, , validityBytes]] = arrays;
  const column = valuesAt(shape, addresses);
  return validityBytes === 0 ? column : { ...column, validity };
}

/** A column that stays in its file. It tells its encoding, its range and whether it has NULLs. */
export function filedColumn(file: ColumnFile): CellColumn {
  return { ...columnAt(file, Array<Address>(file.arrays.length).fill(NOT_LOADED)), file };
}

/** A cell that stays in its files. */
export function filedCell(rowCount: number, files: readonly ColumnFile[], userPartition?: string): Cell {
  return { rowCount, columns: files.map(filedColumn), block: NOT_LOADED, userPartition };
}

/** Whether any of the given columns, or any at all, must be loaded before it is read. */
export function isFiled({ columns }: Cell, positions?: readonly number[]): boolean {
  return positions ? positions.some((position) => columns[position]?.file) : columns.some(({ file }) => file);
}
