import type { JobRunner } from '../jobs/job-runner.js';
import { isAnalyzedInPlace, isFresh } from '../statistics/analysis.js';
import { findOrigins, originsIn } from '../tables/find-origins.js';
import type { Placement } from '../tables/placement.js';
import { relocate } from '../tables/relocation.js';
import { cellsFrom, intersect, type RowSet, subtract } from '../tables/row-sets.js';
import { liveRowCount, type Partitions, type StoredCell } from '../tables/stored-cell.js';
import { keepUnchanged, RowIds, type TableVersion } from '../tables/table-version.js';
import { Conflict } from './conflict.js';
import type { Sides } from './sides.js';

/** One table in a merge. */
export interface TableMerge extends Sides<TableVersion> {
  /** Where its rows belong afterwards. */
  readonly placement: Placement;
  /** Whether each side's rows already lie there. */
  readonly isInPlace: Omit<Sides<boolean>, 'base'>;
}

/**
 * A row that both sides have taken from its place was deleted or merely moved by each; an update deletes. It stays only
 * if both moved it, and then where the head put it. Gives the copies that must go.
 */
async function surplusCopies(
  { base, mine, head, placement: { table } }: TableMerge,
  contested: RowSet,
  jobs: JobRunner,
): Promise<Omit<Sides<RowSet>, 'base'>> {
  const width = table.columns.length;
  const find = ({ partitions }: TableVersion, origins: Float64Array): ReturnType<typeof findOrigins> =>
    findOrigins(cellsFrom(partitions.flat(), base.nextRowId), width, origins, jobs);
  const inMine = await find(mine, await originsIn(contested, width, jobs));
  const inHead = await find(head, inMine.missing);
  if (inHead.missing.length === 0) return { mine: inMine.found, head: inHead.found };
  throw new Conflict(table.name, `a row of table "${table.name}" was updated or deleted by a concurrent transaction`);
}

/** The cells of two lists, of which some are in both. Between those, the cells of `first` come first. */
function interleave(first: RowSet, second: RowSet): RowSet {
  const positions = new Map(second.map(({ firstRowId }, position) => [firstRowId, position]));
  let next = 0;
  const merged = first.flatMap((stored) => {
    const position = positions.get(stored.firstRowId) ?? -1;
    const skipped = position < next ? [] : second.slice(next, position);
    next = Math.max(next, position + 1);
    return [...skipped, stored];
  });
  return [...new Map([...merged, ...second.slice(next)].map((stored) => [stored.firstRowId, stored])).values()];
}

/** The version that has the merged rows. */
function versionOf(merge: TableMerge, partitions: Partitions, nextRowId: number, jobs: JobRunner): TableVersion {
  const { base, mine, head, placement } = merge;
  const rowCount = liveRowCount(partitions.flat());
  const changedRows = head.changedRows + mine.changedRows - base.changedRows;
  const identities = new Map(head.identities);
  for (const [position, last] of mine.identities)
    identities.set(position, Math.max(last, identities.get(position) ?? 0));
  const { analysis } = (mine.analysis?.changedRows ?? -1) >= (head.analysis?.changedRows ?? -1) ? mine : head;
  const version = { ...head, partitions, rowCount, nextRowId, identities, changedRows, analysis };
  // A commit does not wait for a large table to be analyzed again. The next write does that.
  const isRedone = analysis && !isFresh(analysis, changedRows) && isAnalyzedInPlace(placement.table, version, jobs);
  return isRedone ? { ...version, analysis: undefined } : version;
}

/** The table with the changes of both sides, unless they have written the same row. The head's rows keep their ids. */
export async function mergeRows(merge: TableMerge, jobs: JobRunner): Promise<TableVersion> {
  const { base, mine, head, placement, isInPlace } = merge;
  const { arena } = jobs;
  const goneIn = ({ partitions }: TableVersion): RowSet => subtract(base.partitions.flat(), partitions.flat(), arena);
  const [myGone, headGone] = [goneIn(mine), goneIn(head)];
  const surplus = await surplusCopies(merge, intersect(myGone, headGone, arena), jobs);
  const without = ({ partitions }: TableVersion, rows: RowSet): Partitions =>
    partitions.map((cells) => subtract(cells, rows, arena));
  const [myRows, headRows] = [
    without(mine, [...headGone, ...surplus.mine]),
    without(head, [...myGone, ...surplus.head]),
  ];

  const ids = new RowIds(head.nextRowId);
  const renumber = (stored: StoredCell): StoredCell => (stored.firstRowId < base.nextRowId ? stored : ids.move(stored));
  const place = async (rows: Partitions, committedIds: number): Promise<Partitions> =>
    (await relocate(rows.flat(), placement, committedIds, jobs)).map((cells) => cells.map(ids.store));
  const myLists = isInPlace.mine ? myRows.map((cells) => cells.map(renumber)) : await place(myRows, base.nextRowId);
  const headLists = isInPlace.head ? headRows : await place(headRows, head.nextRowId);

  // Whoever rewrote more of the table has the older rows, which keeps a sorted table in order.
  const [first, second] = liveRowCount(myGone) > liveRowCount(headGone) ? [myLists, headLists] : [headLists, myLists];
  const partitions = first.map((cells, partition) => interleave(cells, second[partition]));
  return versionOf(merge, keepUnchanged(head.partitions, partitions), ids.next, jobs);
}
