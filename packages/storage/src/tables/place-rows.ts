import { type Allocator, type Cell, type RowBatch, rowCountOf, type SharedBatch } from '@planisphere/runtime';
import { makeCells } from '../cell-files/flush.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { fullBatchRows, joinPartitions, placeBatch, type Placement } from './placement.js';
import type { Partitions } from './stored-cell.js';
import { inWaves, regroup, viewGroup } from './waves.js';

interface GroupTask {
  readonly pieces: readonly SharedBatch[];
  readonly placement: Placement;
  readonly turn: number;
}

export function placeGroup({ pieces, placement, turn }: GroupTask, allocator: Allocator): Partitions<Cell> {
  return placeBatch({ batch: viewGroup(pieces), placement, turn }, allocator);
}

/** Encodes a query's rows as cells. */
export async function placeRows(
  batches: readonly RowBatch[],
  placement: Placement,
  firstTurn: number,
  jobs: JobRunner,
): Promise<Partitions<Cell>> {
  let turn = firstTurn;
  const groups = regroup(batches, fullBatchRows(placement)).map((group) => {
    turn += group.rowCount;
    return { ...group, placement, turn: turn - group.rowCount };
  });
  const work = rowCountOf(batches) * placement.table.columns.length;
  return joinPartitions(await inWaves(groups, jobs, (wave) => makeCells(placeGroup, wave, work, jobs)));
}
