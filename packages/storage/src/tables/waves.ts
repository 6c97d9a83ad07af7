import {
  concatBatches,
  plainBytesOf,
  type RowBatch,
  shareBatch,
  type SharedBatch,
  sliceBatch,
  viewBatch,
} from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { MAX_BATCH_BYTES } from './placement.js';

const GROUPS_A_THREAD = 4;
/** The share of the memory limit that rows on their way to the workers may take. */
const IN_FLIGHT_SHARE = 1 / 16;

/** The rows for one task. */
export interface RowGroup {
  readonly pieces: RowBatch[];
  rowCount: number;
  bytes: number;
}

/** Groups of `fullRows` rows, or fewer where they take too many bytes. */
export function regroup(batches: readonly RowBatch[], fullRows: number): RowGroup[] {
  const groups: RowGroup[] = [];
  let group: RowGroup | undefined;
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

/** A group's rows again, in its task. */
export function viewGroup(pieces: readonly SharedBatch[]): RowBatch {
  return pieces.length === 1 ? viewBatch(pieces[0]) : concatBatches(pieces.map(viewBatch));
}

function takeWave<Group extends RowGroup>(groups: Group[], { workers, memory }: JobRunner['runtime']): Group[] {
  const most = Math.min(groups.length, GROUPS_A_THREAD * workers.size);
  let count = 0;
  for (let bytes = 0; count < most && bytes < IN_FLIGHT_SHARE * memory.limit; count++) bytes += groups[count].bytes;
  return groups.splice(0, count);
}

/** A group whose rows are in shared memory. */
export type SharedGroup<Group> = Omit<Group, 'pieces'> & { readonly pieces: readonly SharedBatch[] };

/** Hands groups to `run` in waves, which bound their copies and the time that the caller's thread is busy. */
export async function inWaves<Group extends RowGroup, Result>(
  groups: readonly Group[],
  jobs: JobRunner,
  run: (wave: SharedGroup<Group>[]) => Promise<Result[]>,
): Promise<Result[]> {
  const waiting = [...groups];
  const results: Result[] = [];
  while (waiting.length > 0) {
    await jobs.withScratch(async (scratch) => {
      const wave = takeWave(waiting, jobs.runtime).map((group) => ({
        ...group,
        pieces: group.pieces.map((piece) => shareBatch(piece, scratch)),
      }));
      results.push(...(await run(wave)));
    });
  }
  return results;
}
