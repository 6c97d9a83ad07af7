import { BIGINT } from '@planisphere/cascades';
import {
  type Address,
  type Allocator,
  bitmapAt,
  bitmapBytes,
  bytesAt,
  type RowBatch,
  valueReader,
} from '@planisphere/runtime';
import { lastAtMost, type Partitions, type StoredCell } from './stored-cell.js';

export interface Deletion {
  readonly kept: Partitions;
  /** The cells that lost rows, each with just those rows live. */
  readonly removed: readonly StoredCell[];
}

/** The rows that one cell loses. */
interface Loss {
  readonly bitmap: Uint8Array;
  rows: number;
}

function lossesOf(partitions: Partitions, rowIds: readonly RowBatch[]): Map<StoredCell, Loss> {
  const cells = partitions.flat().sort((left, right) => left.firstRowId - right.firstRowId);
  const firstIds = cells.map(({ firstRowId }) => firstRowId);
  const losses: (Loss | undefined)[] = new Array(cells.length);
  let index = 0;
  for (const { columns, rowCount } of rowIds) {
    const idOf = valueReader(columns[0], BIGINT, rowCount);
    for (let i = 0; i < rowCount; i++) {
      const id = Number(idOf(i));
      if (id < firstIds[index] || id >= firstIds[index] + cells[index].cell.rowCount) index = lastAtMost(firstIds, id);
      const loss = (losses[index] ??= { bitmap: new Uint8Array(bitmapBytes(cells[index].cell.rowCount)), rows: 0 });
      const row = id - firstIds[index];
      loss.bitmap[row >> 3] |= 1 << (row & 7);
      loss.rows++;
    }
  }
  return new Map(losses.flatMap((loss, position) => (loss ? [[cells[position], loss]] : [])));
}

function share(bitmap: Uint8Array, allocator: Allocator): Address {
  const block = allocator.allocate(bitmap.length);
  bytesAt(block, bitmap.length).set(bitmap);
  return block;
}

function afterLoss(stored: StoredCell, { bitmap, rows }: Loss, allocator: Allocator): StoredCell {
  const live = new Uint8Array(bitmap.length).fill(0xff);
  live.set(bitmapAt(stored.live, stored.cell.rowCount) ?? []);
  for (let byte = 0; byte < live.length; byte++) live[byte] &= ~bitmap[byte];
  return { ...stored, live: share(live, allocator), liveRows: stored.liveRows - rows };
}

/** Gives each cell that loses rows a new bitmap, and drops the cells that have none left. Each id comes once. */
export function deleteRows(partitions: Partitions, rowIds: readonly RowBatch[], allocator: Allocator): Deletion {
  if (rowIds.length === 0) return { kept: partitions, removed: [] };
  const losses = lossesOf(partitions, rowIds);
  const keep = (stored: StoredCell): StoredCell => {
    const loss = losses.get(stored);
    return loss ? afterLoss(stored, loss, allocator) : stored;
  };
  return {
    kept: partitions.map((cells) => cells.map(keep).filter(({ liveRows }) => liveRows > 0)),
    removed: Array.from(losses, ([stored, { bitmap, rows }]) => ({
      ...stored,
      live: share(bitmap, allocator),
      liveRows: rows,
    })),
  };
}
