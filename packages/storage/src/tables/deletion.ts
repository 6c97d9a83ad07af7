import { BIGINT } from '@planisphere/cascades';
import { type Allocator, bitmapOf, bytesAt, type RowBatch, valueReader } from '@planisphere/runtime';
import { lastAtMost, type Partitions, presentRows, type StoredCell } from './stored-cell.js';

const [GONE, KEPT, REMOVED] = [0, 1, 2];

export interface Deletion {
  readonly kept: Partitions;
  /** The cells that lost rows, each with just those rows live. */
  readonly removed: readonly StoredCell[];
}

function fatesBefore(stored: StoredCell): Uint8Array {
  const fates = new Uint8Array(stored.cell.rowCount).fill(GONE);
  for (const row of presentRows(stored)) fates[row] = KEPT;
  return fates;
}

/** The fate of each row, for the cells that lose any. */
function fatesOfRows(partitions: Partitions, rowIds: readonly RowBatch[]): Map<StoredCell, Uint8Array> {
  const cells = partitions.flat().sort((left, right) => left.firstRowId - right.firstRowId);
  const firstIds = cells.map(({ firstRowId }) => firstRowId);
  const fates = new Map<StoredCell, Uint8Array>();
  for (const { columns, rowCount } of rowIds) {
    const idOf = valueReader(columns[0], BIGINT, rowCount);
    for (let row = 0; row < rowCount; row++) {
      const id = Number(idOf(row));
      const stored = cells[lastAtMost(firstIds, id)];
      let ofCell = fates.get(stored);
      if (!ofCell) fates.set(stored, (ofCell = fatesBefore(stored)));
      ofCell[id - stored.firstRowId] = REMOVED;
    }
  }
  return fates;
}

function withRows(stored: StoredCell, fates: Uint8Array, fate: number, allocator: Allocator): StoredCell {
  const bitmap = bitmapOf(fates, fate, fates.length);
  const live = allocator.allocate(bitmap.length);
  bytesAt(live, bitmap.length).set(bitmap);
  return { ...stored, live, liveRows: fates.reduce((count, each) => count + Number(each === fate), 0) };
}

/** Gives each cell that loses rows a new bitmap, and drops the cells that have none left. */
export function deleteRows(partitions: Partitions, rowIds: readonly RowBatch[], allocator: Allocator): Deletion {
  if (rowIds.length === 0) return { kept: partitions, removed: [] };
  const fates = fatesOfRows(partitions, rowIds);
  const keep = (stored: StoredCell): StoredCell => {
    const ofCell = fates.get(stored);
    return ofCell ? withRows(stored, ofCell, KEPT, allocator) : stored;
  };
  return {
    kept: partitions.map((cells) => cells.map(keep).filter(({ liveRows }) => liveRows > 0)),
    removed: Array.from(fates, ([stored, ofCell]) => withRows(stored, ofCell, REMOVED, allocator)),
  };
}
