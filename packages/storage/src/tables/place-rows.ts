import {
  type Allocator,
  type Cell,
  concatBatches,
  plainBytesOf,
  type RowBatch,
  rowCountOf,
  shareBatch,
  type SharedBatch,
  sliceBatch,
  viewBatch,
} from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { joinPartitions, MAX_BATCH_BYTES, placeBatch, type Placement } from './placement.js';
import type { Partitions } from './stored-cell.js';

const GROUPS_A_THREAD = 4;
/** The share of the memory limit that rows on their way to the workers may take. */
const IN_FLIGHT_SHARE = 1 / 16;

/** Rows that fill a cell in each partition, or take too many bytes to. */
interface Group {
  readonly pieces: RowBatch[];
  rowCount: number;
  bytes: number;
}

interface GroupTask {
  readonly pieces: readonly SharedBatch[];
  readonly placement: Placement;
  readonly turn: number;
}

function regroup(batches: readonly RowBatch[], fullRows: number): Group[] {
  const groups: Group[] = [];
  let group: Group | undefined;
  for (const batch of batches) {
    for (let start = 0; start < batch.rowCount;) {
      if (!group || group.rowCount === fullRows || group.bytes > MAX_BATCH_BYTES) {
        groups.push((group = { pieces: [], rowCount: 0, bytes: 0 }));
      }
      const piece = sliceBatch(batch, start, Math.min(batch.rowCount, start + fullRows - group.rowCount));
      group.pieces.push(piece);
      group.rowCount += piece.rowCount;
      group.bytes += plainBytesOf(piece);
      start += piece.rowCount;
    }
  }
  return groups;
}

export function placeGroup({ pieces, placement, turn }: GroupTask, allocator: Allocator): Partitions<Cell> {
  const batch = pieces.length === 1 ? viewBatch(pieces[0]) : concatBatches(pieces.map(viewBatch));
  return placeBatch({ batch, placement, turn }, allocator);
}

function takeWave(groups: Group[], { workers, memory }: JobRunner['runtime']): Group[] {
  const most = Math.min(groups.length, GROUPS_A_THREAD * workers.size);
  let count = 0;
  for (let bytes = 0; count < most && bytes < IN_FLIGHT_SHARE * memory.limit; count++) bytes += groups[count].bytes;
  return groups.splice(0, count);
}

/** Encodes a query's rows as cells, in waves that bound their copies and the time that the caller's thread is busy. */
export async function placeRows(
  batches: readonly RowBatch[],
  placement: Placement,
  firstTurn: number,
  jobs: JobRunner,
): Promise<Partitions<Cell>> {
  const groups = regroup(batches, placement.cellRows * placement.partitions);
  const work = rowCountOf(batches) * placement.table.columns.length;
  const placed: Partitions<Cell>[] = [];
  let turn = firstTurn;
  while (groups.length > 0) {
    await jobs.withScratch(async (scratch) => {
      const tasks = takeWave(groups, jobs.runtime).map(({ pieces, rowCount }) => {
        turn += rowCount;
        return { pieces: pieces.map((piece) => shareBatch(piece, scratch)), placement, turn: turn - rowCount };
      });
      placed.push(...(await jobs.run(placeGroup, tasks, work)));
    });
  }
  return joinPartitions(placed);
}
