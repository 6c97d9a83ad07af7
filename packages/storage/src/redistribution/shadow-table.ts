import { flushDelta } from '../cell-files/flush.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { compact } from '../tables/compaction.js';
import { findOrigins, originsIn } from '../tables/find-origins.js';
import type { Placement } from '../tables/placement.js';
import { relocate } from '../tables/relocation.js';
import { type RowSet, subtract } from '../tables/row-sets.js';
import { liveRowCount } from '../tables/stored-cell.js';
import { keepUnchanged, RowIds, type Shadow, type TableVersion } from '../tables/table-version.js';

/** The rows of a table in its future layout, as far as they have been copied. It has its table's `id`. */
export type ShadowTable = TableVersion & { readonly shadow: Shadow };

/** One step in filling a shadow table. */
export interface Batch {
  /** The table as it is now. */
  readonly source: TableVersion;
  /** The table as it was at the last batch, unless that was another statement's. */
  readonly seen: TableVersion | undefined;
  /** The cells to copy. */
  readonly cells: RowSet;
  readonly placement: Placement;
}

function cellsOf(source: TableVersion, { shadow }: ShadowTable, which: 'copied' | 'uncopied'): RowSet {
  const copied = new Set(shadow.copiedCells);
  return source.partitions.flat().filter(({ firstRowId }) => copied.has(firstRowId) === (which === 'copied'));
}

/** In the table's order, which its copy then keeps. */
export function uncopiedCells(source: TableVersion, copy: ShadowTable): RowSet {
  return cellsOf(source, copy, 'uncopied');
}

/**
 * The copies of rows that have left the copied cells. The delete log is read off the table's bitmaps, so writers do
 * nothing for it. A row that was only moved is in the log too, and is copied again with its new cell.
 */
async function deletedCopies(copy: ShadowTable, { source, seen, placement }: Batch, jobs: JobRunner): Promise<RowSet> {
  const [copies, width] = [copy.partitions.flat(), placement.table.columns.length];
  const copiesOf = async (rows: RowSet): Promise<RowSet> =>
    (await findOrigins(copies, width, await originsIn(rows, width, jobs), jobs)).found;
  const remaining = cellsOf(source, copy, 'copied');
  if (liveRowCount(remaining) === copy.rowCount) return [];
  if (!seen) return subtract(copies, await copiesOf(remaining), jobs.arena);
  return copiesOf(subtract(cellsOf(seen, copy, 'copied'), remaining, jobs.arena));
}

/** The shadow table with the delete log applied, and the batch's cells copied. */
export async function applyBatch(copy: ShadowTable, batch: Batch, jobs: JobRunner): Promise<ShadowTable> {
  const { source, cells, placement } = batch;
  const deleted = await deletedCopies(copy, batch, jobs);
  if (deleted.length + cells.length === 0) return copy;
  const ids = new RowIds(copy.nextRowId);
  const added = await relocate(cells, placement, Infinity, jobs);
  const grown = copy.partitions.map((copies, partition) => [
    ...subtract(copies, deleted, jobs.arena),
    ...added[partition].map(ids.store),
  ]);
  const compacted = await compact(grown, placement, Infinity, jobs, ids.store);
  const partitions = keepUnchanged(copy.partitions, await flushDelta(compacted, placement.table, jobs));
  const shadow: Shadow = {
    ...copy.shadow,
    copiedCells: [...cellsOf(source, copy, 'copied'), ...cells].map(({ firstRowId }) => firstRowId),
    copiedRows: copy.shadow.copiedRows + liveRowCount(cells),
    deletedRows: copy.shadow.deletedRows + liveRowCount(deleted),
    updatedAt: Date.now(),
  };
  return { ...copy, partitions, rowCount: liveRowCount(partitions.flat()), nextRowId: ids.next, shadow };
}

/** The table with the cells of a shadow that has all of its rows. To other transactions, every row has moved. */
export function swapIn(source: TableVersion, copy: ShadowTable): TableVersion {
  const ids = new RowIds(source.nextRowId);
  const partitions = copy.partitions.map((cells) => cells.map(ids.move));
  return { ...source, partitions, nextRowId: ids.next };
}
