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

export function shareBitmap(bitmap: Uint8Array, allocator: Allocator): Address {
  const block = allocator.allocate(bitmap.length);
  bytesAt(block, bitmap.length).set(bitmap);
  return block;
}

/** The cell without the rows that have these ids, and the cell with just those. */
function splitCell(
  stored: StoredCell,
  pieces: readonly RowBatch[],
  allocator: Allocator,
): [kept: StoredCell, lost: StoredCell] {
  const { cell, firstRowId, liveRows } = stored;
  const length = bitmapBytes(cell.rowCount);
  const [keptBlock, lostBlock] = [allocator.allocate(length), allocator.allocate(length)];
  const [kept, lost] = [bytesAt(keptBlock, length).fill(0xff), bytesAt(lostBlock, length).fill(0)];
  kept.set(bitmapAt(stored.live, cell.rowCount) ?? []);
  for (const ids of pieces.map(rowIdsOf)) {
    for (let i = 0; i < ids.length; i++) {
      const row = ids[i] - firstRowId;
      kept[row >> 3] &= ~(1 << (row & 7));
      lost[row >> 3] |= 1 << (row & 7);
    }
  }
  const lostRows = rowCountOf(pieces);
  return [
    { ...stored, live: keptBlock, liveRows: liveRows - lostRows },
    { ...stored, live: lostBlock, liveRows: lostRows },
  ];
}

/** Gives each cell that loses rows a new bitmap, and drops the cells that have none left. Each id comes once. */
export function deleteRows(partitions: Partitions, rowIds: readonly RowBatch[], allocator: Allocator): Deletion {
  if (rowIds.length === 0) return { kept: partitions, removed: [] };
  const splits = new Map(
    Array.from(rowsByCell(partitions, rowIds), ([stored, pieces]) => [stored, splitCell(stored, pieces, allocator)]),
  );
  return {
    kept: partitions.map((cells) =>
      cells.map((stored) => splits.get(stored)?.[0] ?? stored).filter(({ liveRows }) => liveRows > 0),
    ),
    removed: Array.from(splits.values(), ([, lost]) => lost),
  };
}
