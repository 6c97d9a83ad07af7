import type { TableDefinition } from '@planisphere/cascades';
import { type Allocator, bitmapAt } from '@planisphere/runtime';
import { shareBitmap } from '../tables/deletion.js';
import type { StoredCell } from '../tables/stored-cell.js';
import { cellOfRecord, type CellRecord, recordOfCell } from './cell-record.js';
import { KEYS } from './keys.js';
import type { Change, Content, Records } from './records.js';

/*
 * A bucket's cells are a linked list of small records, so that a commit writes only those that change. A cell's
 * columns are in a record of their own, which a deletion leaves alone.
 */

/** With a blob, the bitmap of the cell's live rows. */
interface BlockRecord {
  /** The first row id of the cell before it. */
  readonly previous: number | null;
  readonly liveRows: number;
}

/** One bucket of one table. */
export interface Bucket {
  readonly table: string;
  readonly bucket: number;
}

type Cells = readonly StoredCell[];

function previousOf(cells: Cells, index: number): number | null {
  return index === 0 ? null : cells[index - 1].firstRowId;
}

function blockOf(cells: Cells, index: number): Content<BlockRecord> {
  const { cell, live, liveRows } = cells[index];
  const bitmap = bitmapAt(live, cell.rowCount);
  return { value: { previous: previousOf(cells, index), liveRows }, blobs: bitmap && [bitmap] };
}

/** What turns a bucket's records for `before` into those for `after`. */
export function bucketChanges(
  { table, bucket }: Bucket,
  before: Cells,
  after: Cells,
  definition: () => TableDefinition,
): Change[] {
  let start = 0;
  while (start < before.length && before[start] === after[start]) start++;
  const gone = new Map<number, number>();
  for (let index = start; index < before.length; index++) gone.set(before[index].firstRowId, index);
  const changes: Change[] = [];
  for (let index = start; index < after.length; index++) {
    const { cell, firstRowId } = after[index];
    const old = gone.get(firstRowId) ?? before.length;
    gone.delete(firstRowId);
    if (before.at(old)?.cell !== cell)
      changes.push([KEYS.cell(table, bucket, firstRowId), { value: recordOfCell(cell, definition()) }]);
    if (before.at(old) !== after[index] || previousOf(before, old) !== previousOf(after, index)) {
      changes.push([KEYS.block(table, bucket, firstRowId), blockOf(after, index)]);
    }
  }
  for (const firstRowId of gone.keys())
    changes.push([KEYS.cell(table, bucket, firstRowId)], [KEYS.block(table, bucket, firstRowId)]);
  return changes;
}

/** What it takes to bring a snapshot up to date. */
export interface Reading {
  readonly records: Records;
  /** The commit of the snapshot. Records with a stamp up to this one have not changed. */
  readonly seen: number;
  /** The folder of cells. */
  readonly folder: string;
  readonly allocator: Allocator;
}

/** A bucket's cells as they are now. They are the same objects as in `known` where they have not changed. */
export function readBucket(
  { table, bucket }: Bucket,
  known: Cells,
  definition: TableDefinition,
  { records, seen, folder, allocator }: Reading,
): Cells {
  const knownById = new Map(known.map((stored) => [stored.firstRowId, stored]));
  const listed = records.list(KEYS.blocks(table, bucket));
  const following = new Map<number | null, StoredCell>();
  for (const { key, stamp } of listed) {
    const [firstRowId, block] = [Number(key.at(-1)), records.get<BlockRecord>(key)];
    const cellKey = KEYS.cell(table, bucket, firstRowId);
    const old = knownById.get(firstRowId);
    const kept = old && (stamp <= seen || Number(records.stampOf(cellKey)) <= seen) ? old : undefined;
    const { previous, liveRows } = block.value;
    const read = (): StoredCell => ({
      ...(kept ?? {
        cell: cellOfRecord(records.get<CellRecord>(cellKey).value, definition, folder, allocator),
        firstRowId,
      }),
      live: block.blobCount > 0 ? shareBitmap(block.blob(0), allocator) : undefined,
      liveRows,
    });
    following.set(previous, kept?.liveRows === liveRows ? kept : read());
  }
  const cells: StoredCell[] = [];
  for (let next = following.get(null); next && cells.length <= listed.length; next = following.get(next.firstRowId))
    cells.push(next);
  if (cells.length !== listed.length)
    throw records.damage(KEYS.blocks(table, bucket), 'does not link all of its cells');
  return cells.length === known.length && cells.every((stored, index) => stored === known[index]) ? known : cells;
}
