import { type Address, copy, float64At, int32At } from '../memory/slabs.js';
import { laneOffsets, RUN_FIELDS } from '../stages/collector.js';
import type { JobContext } from '../threads/job.js';
import { laneBytes, type LaneType } from '../values/form.js';

/** Moves what one task collected to its place in a relation. */
export interface AssembleTask {
  readonly lanes: readonly LaneType[];
  /** Where each lane goes, unless it is dropped. */
  readonly targets: readonly (Address | undefined)[];
  readonly rowCount: number;
  /** As collected, but with each run's first row in the relation in place of its morsel. */
  readonly runs: readonly number[];
  /** For partitioned rows, the task's first row in each partition. The last lane is then each row's partition. */
  readonly cursors?: Int32Array;
}

function scatterInt32(source: Int32Array, rows: Int32Array, target: Int32Array): void {
  for (let i = 0; i < rows.length; i++) target[rows[i]] = source[i];
}

function scatterFloat64(source: Float64Array, rows: Int32Array, target: Float64Array): void {
  for (let i = 0; i < rows.length; i++) target[rows[i]] = source[i];
}

/** Replaces each row's partition by its row in the relation. */
function placeRows(partitions: Int32Array, cursors: Int32Array): Int32Array {
  for (let i = 0; i < partitions.length; i++) partitions[i] = cursors[partitions[i]]++;
  return partitions;
}

export function assemble({ lanes, targets, rowCount, runs, cursors }: AssembleTask, context: JobContext): void {
  const offsets = laneOffsets(lanes);
  for (let run = 0; run < runs.length; run += RUN_FIELDS) {
    context.checkCancelled();
    const [firstRow, chunk, capacity, start, count] = runs.slice(run, run + RUN_FIELDS);
    const sourceOf = (lane: number): Address => chunk + offsets[lane] * capacity + start * laneBytes(lanes[lane]);
    const rows = cursors && placeRows(int32At(sourceOf(lanes.length - 1), count), cursors);
    targets.forEach((target, lane) => {
      if (target === undefined) return;
      const bytes = laneBytes(lanes[lane]);
      if (!rows) copy(sourceOf(lane), target + firstRow * bytes, count * bytes);
      else if (bytes === 4) scatterInt32(int32At(sourceOf(lane), count), rows, int32At(target, rowCount));
      else scatterFloat64(float64At(sourceOf(lane), count), rows, float64At(target, rowCount));
    });
  }
}
