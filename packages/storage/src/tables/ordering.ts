/**
 * Plans that group or join on a sorted column are faster, and its cells' ranges prune best. Rows that are added out of
 * order end all that, so they are merged into the cells where they belong, once that is cheap for their number.
 */
import { isFloatType, type TableDefinition } from '@planisphere/cascades';
import type { Cell } from '@planisphere/runtime';
import { flushCells, type Layout } from '../cell-files/flush.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { mergeStrays, type StrayMerge } from './merge-strays.js';
import { MAX_BATCH_BYTES } from './placement.js';
import {
  cellBytes,
  isSorted,
  liveRowCount,
  type Partitions,
  rangeOf,
  sortedLength,
  type StoredCell,
} from './stored-cell.js';
import { typesOf } from './table-version.js';
import { byUserPartition } from './user-partitions.js';

/** Fewer rows or values than these gain nothing from their order, and stay as they were inserted. */
const [MIN_ORDERED_ROWS, MIN_ORDERED_RANGE] = [2 ** 15, 1024];
/** With more rows out of order than this share of the others, the table has no order to keep. */
const MAX_STRAY_SHARE = 1 / 4;
/** A merge waits for so many rows. It then rewrites a few cells, and so many further rows for each stray. */
const [MIN_ROWS_PAST_ORDER, FREE_CELLS, REWRITTEN_ROWS_A_STRAY] = [100, 2, 8];

/** Cells that are in the order of a column, and those among or after them that are not. */
interface Disorder {
  readonly column: number;
  readonly ordered: readonly StoredCell[];
  readonly strays: readonly StoredCell[];
}

type Merge = Pick<StrayMerge, 'host' | 'strays' | 'column' | 'from' | 'to'>;

/** The column with a wide range that stays in order for the most cells, and their number. */
function longestOrder(cells: readonly StoredCell[], { columns }: TableDefinition): { column: number; length: number } {
  let longest = { column: 0, length: 0 };
  columns.forEach(({ type }, column) => {
    const length = isFloatType(type) ? 0 : sortedLength(cells, column);
    if (length <= longest.length) return;
    const { min, max } = rangeOf(cells, column);
    if (max - min >= MIN_ORDERED_RANGE) longest = { column, length };
  });
  return longest;
}

function separateStrays(cells: readonly StoredCell[], column: number): Disorder {
  const [ordered, strays]: StoredCell[][] = [[], []];
  for (const stored of cells) (isSorted([...ordered.slice(-1), stored], column) ? ordered : strays).push(stored);
  return { column, ordered, strays };
}

/** If a column is in order to the end, no other's order is worth upsetting it. */
function findDisorder(cells: readonly StoredCell[], table: TableDefinition): Disorder | undefined {
  if (liveRowCount(cells) < MIN_ORDERED_ROWS) return undefined;
  const { column, length } = longestOrder(cells, table);
  if (length === 0 || liveRowCount(cells.slice(length)) < MIN_ROWS_PAST_ORDER) return undefined;
  const { ordered, strays } = separateStrays(cells, column);
  const orderedRows = liveRowCount(ordered);
  if (orderedRows < MIN_ORDERED_ROWS || liveRowCount(strays) > MAX_STRAY_SHARE * orderedRows) return undefined;
  const canSort = ({ cell }: StoredCell): boolean =>
    cell.columns[column].kind === 'numbers' && cell.columns[column].validity === undefined;
  const strayBytes = strays.reduce((sum, stored) => sum + cellBytes(stored), 0);
  return strays.every(canSort) && strayBytes <= MAX_BATCH_BYTES ? { column, ordered, strays } : undefined;
}

/** Each ordered cell takes the strays from its least value up to the next cell's. */
function planMerges({ column, ordered, strays }: Disorder): Merge[] {
  const ranges = strays.map((stored) => rangeOf([stored], column));
  const starts = [-Infinity, ...ordered.slice(1).map((stored) => rangeOf([stored], column).min), Infinity];
  return ordered.flatMap((host, index) => {
    const [from, to] = [starts[index], starts[index + 1]];
    const near = strays.filter((_, stray) => ranges[stray].min < to && ranges[stray].max >= from);
    return near.length > 0 ? { host, strays: near, column, from, to } : [];
  });
}

/** The merges that put the cells of one bucket and user partition in order, if those are worth their cost. */
function affordableMerges(cells: readonly StoredCell[], { table, cellRows }: Layout): Merge[] {
  const disorder = findDisorder(cells, table);
  if (!disorder) return [];
  const merges = planMerges(disorder);
  const rewrittenRows = liveRowCount(merges.map(({ host }) => host));
  return rewrittenRows <= FREE_CELLS * cellRows + REWRITTEN_ROWS_A_STRAY * liveRowCount(disorder.strays) ? merges : [];
}

/** The cells again, in the order that most of each user partition's have wherever that can be restored. */
export async function restoreOrder(
  partitions: Partitions,
  layout: Layout,
  committedIds: number,
  runner: JobRunner,
  store: (cell: Cell) => StoredCell,
): Promise<Partitions> {
  const merges = partitions.flatMap(byUserPartition).flatMap((cells) => affordableMerges(cells, layout));
  if (merges.length === 0) return partitions;
  const shared = { types: typesOf(layout.table), committedIds, cellRows: layout.cellRows };
  const merged = await runner.each(merges, async (merge, jobs) => {
    const inputs = [merge.host, ...merge.strays];
    const [made] = await jobs.withColumns(inputs, undefined, ([host, ...strays]) =>
      jobs.run(mergeStrays, [{ ...merge, ...shared, host, strays }], liveRowCount(inputs) * shared.types.length),
    );
    return made && flushCells(made, layout, jobs);
  });
  const replacements = new Map<StoredCell, readonly Cell[] | undefined>([
    ...merges.flatMap(({ strays }) => strays.map((stray) => [stray, []] as const)),
    ...merges.map(({ host }, index) => [host, merged[index]] as const),
  ]);
  return partitions.map((cells) => cells.flatMap((stored) => replacements.get(stored)?.map(store) ?? stored));
}
