import { type Allocator, bitmapAt, bitmapBytes, bytesAt } from '@planisphere/runtime';
import type { StoredCell } from './stored-cell.js';

/** Rows of one table: those that are live in these cells. */
export type RowSet = readonly StoredCell[];

const BITS_SET = Uint8Array.from({ length: 256 }, (_, byte) => byte.toString(2).replaceAll('0', '').length);

function liveBits({ cell: { rowCount }, live }: StoredCell): Uint8Array {
  const bits = new Uint8Array(bitmapBytes(rowCount)).fill(0xff);
  bits.set(bitmapAt(live, rowCount) ?? []);
  bits[bits.length - 1] &= 0xff >> (8 * bits.length - rowCount);
  return bits;
}

/** The cell with just these of its live rows, or nothing if there are none. */
export function withRows(stored: StoredCell, bits: Uint8Array, allocator: Allocator): RowSet {
  let liveRows = 0;
  for (let byte = 0; byte < bits.length; byte++) liveRows += BITS_SET[bits[byte]];
  if (liveRows === 0) return [];
  if (liveRows === stored.liveRows) return [stored];
  const live = allocator.allocate(bits.length);
  bytesAt(live, bits.length).set(bits);
  return [{ ...stored, live, liveRows }];
}

function keepRows(rows: RowSet, others: RowSet, keepsShared: boolean, allocator: Allocator): RowSet {
  const byId = new Map(others.map((other) => [other.firstRowId, other]));
  return rows.flatMap((stored) => {
    const other = byId.get(stored.firstRowId);
    if (!other) return keepsShared ? [] : stored;
    if (other.live === undefined || other.live === stored.live) return keepsShared ? stored : [];
    const [bits, otherBits, flip] = [liveBits(stored), liveBits(other), keepsShared ? 0 : 0xff];
    for (let byte = 0; byte < bits.length; byte++) bits[byte] &= otherBits[byte] ^ flip;
    return withRows(stored, bits, allocator);
  });
}

/** The rows whose ids `others` lacks, in their order. */
export function subtract(rows: RowSet, others: RowSet, allocator: Allocator): RowSet {
  return keepRows(rows, others, false, allocator);
}

/** The rows whose ids `others` has too. */
export function intersect(rows: RowSet, others: RowSet, allocator: Allocator): RowSet {
  return keepRows(rows, others, true, allocator);
}

/** The cells that were made once `id` was the table's next. */
export function cellsFrom(rows: RowSet, id: number): RowSet {
  return rows.filter(({ firstRowId }) => firstRowId >= id);
}
