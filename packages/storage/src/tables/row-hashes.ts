import { type DataType, isFloatType, type Value } from '@planisphere/cascades';
import {
  type Cell,
  cellValueReader,
  hashBytes,
  hashExact,
  hashFloat,
  hashInterval,
  hashWide,
  numbersAt,
  textAt,
  type TextEncoding,
  viewOf,
} from '@planisphere/runtime';

/** Makes each bit depend on all the others, as sketches and samples need. */
export function mixBits(word: number): number {
  const once = Math.imul(word ^ (word >>> 16), 0x85ebca6b);
  const twice = Math.imul(once ^ (once >>> 13), 0xc2b2ae35);
  return twice ^ (twice >>> 16);
}

export function hashTexts(encoding: TextEncoding, length: number): Int32Array {
  const { offsets, bytes } = textAt(encoding, length);
  const view = viewOf(bytes);
  const hashes = new Int32Array(length);
  for (let row = 0; row < length; row++)
    hashes[row] = mixBits(hashBytes(0, view, offsets[row], offsets[row + 1] - offsets[row]));
  return hashes;
}

function hashTriple(value: Value): number {
  if (typeof value === 'number' || typeof value === 'bigint') return hashWide(0, value);
  return typeof value === 'object' && value !== null ? hashInterval(0, value) : 0;
}

/** A hash of each row's value. Values that compare equal get the same one in every encoding. */
export function hashColumn(cell: Cell, position: number, type: DataType): Int32Array {
  const { rowCount } = cell;
  const column = cell.columns[position];
  if (column.kind === 'text') return hashTexts(column, rowCount);
  const hashes = new Int32Array(rowCount);
  if (column.kind === 'numbers') {
    const [values, isFloat] = [numbersAt(column.values, column.width, rowCount), isFloatType(type)];
    for (let row = 0; row < rowCount; row++)
      hashes[row] = mixBits(isFloat ? hashFloat(0, values[row]) : hashExact(0, values[row]));
  } else if (column.kind === 'triples') {
    const read = cellValueReader(cell, position, type);
    for (let row = 0; row < rowCount; row++) hashes[row] = mixBits(hashTriple(read(row)));
  } else {
    const [codes, ofEntries] = [
      numbersAt(column.codes, column.width, rowCount),
      hashTexts(column.entries, column.size),
    ];
    for (let row = 0; row < rowCount; row++) hashes[row] = ofEntries[codes[row]];
  }
  return hashes;
}

/** A hash of each row's values in the given columns. */
export function hashRows(cell: Cell, columns: readonly number[], types: readonly DataType[]): Int32Array {
  const hashes = hashColumn(cell, columns[0], types[0]);
  for (let i = 1; i < columns.length; i++) {
    const next = hashColumn(cell, columns[i], types[i]);
    for (let row = 0; row < hashes.length; row++) hashes[row] = mixBits(hashes[row]) ^ next[row];
  }
  return hashes;
}
