import { BIGINT, type DataType } from '@planisphere/cascades';
import { type Allocator, type Cell, concatBatches, encodeCell, MAX_CELL_ROWS } from '@planisphere/runtime';
import { flushCells, type Layout } from '../cell-files/flush.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { restoreOrder } from './ordering.js';
import { rowsToMove } from './origins.js';
import { MAX_BATCH_BYTES } from './placement.js';
import { cellBytes, liveRowCount, type Partitions, presentRows, type StoredCell } from './stored-cell.js';
import { typesOf } from './table-version.js';
import { byUserPartition } from './user-partitions.js';

/** A cell this small takes in whatever follows it, so a tiny table is one cell. */
const TINY_ROWS = 32;
/** A cell this large scans well enough as it is. */
const SETTLED_ROWS = MAX_CELL_ROWS / 4;
/** A merge of the delta is written to the catalog, so it waits for this many cells or rows. */
const [DELTA_MERGE_CELLS, DELTA_MERGE_ROWS] = [8, 256];

type Run = readonly StoredCell[];

/**
 * A run takes in its successor once that is half its size. So the tail of a table has a logarithmic number of
 * cells, and a row is encoded a logarithmic number of times.
 */
function shouldMerge(first: Run, second: Run, cellRows: number): boolean {
  const [firstRows, secondRows] = [liveRowCount(first), liveRowCount(second)];
  if (firstRows > Math.max(TINY_ROWS, 2 * secondRows)) return false;
  if (Math.max(firstRows, secondRows) >= SETTLED_ROWS || firstRows + secondRows > cellRows) return false;
  return [...first, ...second].reduce((sum, stored) => sum + cellBytes(stored), 0) <= MAX_BATCH_BYTES;
}

/** Groups neighbours that should become one cell. */
function runsOf(cells: readonly StoredCell[], cellRows: number): Run[] {
  const runs: Run[] = [];
  for (const stored of cells) {
    let run: Run = [stored];
    while (runs.length > 0 && shouldMerge(runs[runs.length - 1], run, cellRows)) run = [...runs.splice(-1)[0], ...run];
    runs.push(run);
  }
  return runs;
}

/** The run, or its cells one by one if they are a few small ones of the delta. */
function unlessFewSmall(run: Run): Run[] {
  const waits = run.length < DELTA_MERGE_CELLS && liveRowCount(run) < DELTA_MERGE_ROWS && run.length > 1;
  return waits ? run.map((stored) => [stored]) : [run];
}

function needsRewrite(run: Run): boolean {
  return run.length > 1 || 2 * run[0].liveRows <= run[0].cell.rowCount;
}

interface RewriteTask {
  readonly run: Run;
  readonly types: readonly DataType[];
  readonly committedIds: number;
}

/** One cell with the live rows of a run. */
export function rewriteCells({ run, types, committedIds }: RewriteTask, allocator: Allocator): Cell {
  const batches = run.map((stored) => rowsToMove(stored, types.length, presentRows(stored), committedIds));
  const { userPartition } = run[0].cell;
  return { ...encodeCell(concatBatches(batches), [...types, BIGINT], allocator), userPartition };
}

/** Puts stray rows in a sorted table's order, merges small neighbours, and rewrites cells that are half deleted. */
export async function compact(
  partitions: Partitions,
  layout: Layout,
  committedIds: number,
  runner: JobRunner,
  store: (cell: Cell) => StoredCell,
): Promise<Partitions> {
  const plan = (lists: Partitions): Run[][] =>
    lists
      .map((cells) => byUserPartition(cells).flatMap((group) => runsOf(group, layout.cellRows)))
      .map((ofPartition) => (runner.folder ? ofPartition.flatMap(unlessFewSmall) : ofPartition));
  const planned = plan(partitions);
  // Looking for strays takes a walk over every column of every cell, which a write of a few rows should not pay for.
  const isSizeable = (run: Run): boolean =>
    (run.length > 1 || run[0].firstRowId >= committedIds) && liveRowCount(run) > TINY_ROWS;
  const seeksOrder = planned.some((runs) => runs.some(isSizeable));
  const ordered = seeksOrder ? await restoreOrder(partitions, layout, committedIds, runner, store) : partitions;
  const runs = ordered === partitions ? planned : plan(ordered);
  const stale = runs.flat().filter(needsRewrite);
  const types = typesOf(layout.table);
  const work = liveRowCount(stale.flat()) * types.length;
  const rewritten = await runner.each(stale, async (cells, jobs) => {
    const made = await jobs.withColumns(cells, undefined, (run) =>
      jobs.run(rewriteCells, [{ run, types, committedIds }], work),
    );
    return (await flushCells(made, layout, jobs))[0];
  });
  let next = 0;
  return runs.map((ofPartition) => ofPartition.map((run) => (needsRewrite(run) ? store(rewritten[next++]) : run[0])));
}
