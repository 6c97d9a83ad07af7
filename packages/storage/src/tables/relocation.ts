import { type Allocator, type Cell, concatBatches } from '@planisphere/runtime';
import { flushPartitions } from '../cell-files/flush.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { rowsToMove, withOriginColumn } from './origins.js';
import { fullBatchRows, joinPartitions, MAX_BATCH_BYTES, placeBatch, type Placement } from './placement.js';
import type { RowSet } from './row-sets.js';
import { cellBytes, liveRowCount, type Partitions, presentRows, type StoredCell } from './stored-cell.js';

/** The share of the memory limit that the cells of one task may take. */
const GROUP_SHARE = 1 / 8;

interface RelocationTask {
  readonly cells: RowSet;
  readonly placement: Placement;
  readonly committedIds: number;
}

export function relocateCells(
  { cells, placement, committedIds }: RelocationTask,
  allocator: Allocator,
): Partitions<Cell> {
  const { table } = placement;
  const batch = concatBatches(
    cells.map((stored) => rowsToMove(stored, table.columns.length, presentRows(stored), committedIds)),
  );
  const checked = withOriginColumn({ ...table, checks: [] });
  return placeBatch({ batch, placement: { ...placement, table: checked }, turn: cells[0].firstRowId }, allocator);
}

/** Neighbouring cells in groups of up to `mostRows` rows, or fewer where they take too many bytes. */
export function groupCells(cells: RowSet, mostRows: number, { runtime }: JobRunner): RowSet[] {
  const mostBytes = Math.min(MAX_BATCH_BYTES, GROUP_SHARE * runtime.memory.limit);
  const groups: StoredCell[][] = [];
  let [rows, bytes] = [Infinity, 0];
  for (const stored of cells) {
    [rows, bytes] = [rows + stored.liveRows, bytes + cellBytes(stored)];
    if (rows > mostRows || bytes > mostBytes) {
      groups.push([]);
      [rows, bytes] = [stored.liveRows, cellBytes(stored)];
    }
    groups[groups.length - 1].push(stored);
  }
  return groups;
}

/** Copies rows, with their origins, into the cells of another layout. */
export async function relocate(
  rows: RowSet,
  placement: Placement,
  committedIds: number,
  runner: JobRunner,
): Promise<Partitions<Cell>> {
  const work = liveRowCount(rows) * placement.table.columns.length;
  const parts = await runner.each(groupCells(rows, fullBatchRows(placement), runner), async (group, jobs) => {
    const [made] = await jobs.withColumns(group, undefined, (cells) =>
      jobs.run(relocateCells, [{ cells, placement, committedIds }], work),
    );
    return flushPartitions(made, placement, jobs);
  });
  return joinPartitions([Array.from({ length: placement.partitions }, () => []), ...parts]);
}
