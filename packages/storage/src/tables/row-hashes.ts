import { type DataType, equalityKeyFor } from '@planisphere/cascades';
import {
  type Cell,
  cellValueReader,
  hashBytes,
  mixBits,
  numbersAt,
  textAt,
  type TextEncoding,
  viewOf,
} from '@planisphere/runtime';

const double = new Float64Array(1);
const halves = new Int32Array(double.buffer);

/** Equal numbers hash alike, whatever width they are stored in. So do 0 and -0, and all NaNs. */
function hashNumber(value: number): number {
  if ((value | 0) === value || Number.isNaN(value)) return mixBits(value | 0);
  double[0] = value;
  return mixBits(mixBits(halves[0]) + halves[1]);
}

export function hashTexts(encoding: TextEncoding, length: number): Int32Array {
  const { offsets, bytes } = textAt(encoding, length);
  const view = viewOf(bytes);
  const hashes = new Int32Array(length);
  for (let row = 0; row < length; row++) hashes[row] = hashBytes(view, offsets[row], offsets[row + 1]);
  return hashes;
}

function hashTriples(cell: Cell, position: number, type: DataType): Int32Array {
  const [read, keyOf] = [cellValueReader(cell, position, type), equalityKeyFor(type)];
  return new Int32Array(cell.rowCount).map((_, row) => {
    const key = keyOf(read(row));
    return hashNumber(Number(key)) ^ (typeof key === 'bigint' ? mixBits(Number(BigInt.asIntN(32, key))) : 0);
  });
}

/** A hash of each row's value. Values that compare equal get the same one in every encoding. */
export function hashColumn(cell: Cell, position: number, type: DataType): Int32Array {
  const { rowCount } = cell;
  const column = cell.columns[position];
  if (column.kind === 'text') return hashTexts(column, rowCount);
  if (column.kind === 'triples') return hashTriples(cell, position, type);
  const hashes = new Int32Array(rowCount);
  if (column.kind === 'numbers') {
    const values = numbersAt(column.values, column.width, rowCount);
    for (let row = 0; row < rowCount; row++) hashes[row] = hashNumber(values[row]);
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
    for (let row = 0; row < hashes.length; row++) hashes[row] = mixBits(Math.imul(hashes[row], 0x9e3779b1) + next[row]);
  }
  return hashes;
}
