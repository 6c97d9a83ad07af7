import {
  type Address,
  type Allocator,
  bitmapAt,
  bitmapBytes,
  bytesAt,
  type RowBatch,
  rowCountOf,
} from '@planisphere/runtime';
import { rowIdsOf, rowsByCell } from './row-ids.js';
import type { Partitions, StoredCell } from './stored-cell.js';

export interface Deletion {
  readonly kept: Partitions;
  /** The cells that lost rows, each with just those rows live. */
  readonly removed: readonly StoredCell[];
}

/** The rows that one cell loses. */
interface Loss {
  readonly bitmap: Uint8Array;
  readonly rows: number;
}

function lossOf({ cell, firstRowId }: StoredCell, pieces: readonly RowBatch[]): Loss {
  const bitmap = new Uint8Array(bitmapBytes(cell.rowCount));
  for (const ids of pieces.map(rowIdsOf)) {
    for (let i = 0; i < ids.length; i++) {
      const row = ids[i] - firstRowId;
      bitmap[row >> 3] |= 1 << (row & 7);
    }
  }
  return { bitmap, rows: rowCountOf(pieces) };
}

export function shareBitmap(bitmap: Uint8Array, allocator: Allocator): Address {
  const block = allocator.allocate(bitmap.length);
  bytesAt(block, bitmap.length).set(bitmap);
  return block;
}

function afterLoss(stored: StoredCell, { bitmap, rows }: Loss, allocator: Allocator): StoredCell {
  const live = new Uint8Array(bitmap.length).fill(0xff);
  live.set(bitmapAt(stored.live, stored.cell.rowCount) ?? []);
  for (let byte = 0; byte < live.length; byte++) live[byte] &= ~bitmap[byte];
  return { ...stored, live: shareBitmap(live, allocator), liveRows: stored.liveRows - rows };
}

/** Gives each cell that loses rows a new bitmap, and drops the cells that have none left. Each id comes once. */
export function deleteRows(partitions: Partitions, rowIds: readonly RowBatch[], allocator: Allocator): Deletion {
  if (rowIds.length === 0) return { kept: partitions, removed: [] };
  const losses = new Map(
    Array.from(rowsByCell(partitions, rowIds), ([stored, pieces]) => [stored, lossOf(stored, pieces)]),
  );
  const keep = (stored: StoredCell): StoredCell => {
    const loss = losses.get(stored);
    return loss ? afterLoss(stored, loss, allocator) : stored;
  };
  return {
    kept: partitions.map((cells) => cells.map(keep).filter(({ liveRows }) => liveRows > 0)),
    removed: Array.from(losses, ([stored, { bitmap, rows }]) => ({
      ...stored,
      live: shareBitmap(bitmap, allocator),
      liveRows: rows,
    })),
  };
}
