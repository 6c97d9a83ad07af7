import { type Address, copyBytes, offsetOf, slabAt } from '../memory/slabs.js';
import { MIN_BULK_ROWS } from '../pipeline/loaders.js';
import type { Collected, CollectStep } from '../pipeline/program.js';
import type { Consumer, Task } from '../pipeline/task.js';
import { F64, I32, SCRATCH_AT } from '../simd/heap.js';
import { simd } from '../simd/simd.js';
import { laneBytes, type LaneType } from '../values/form.js';

const MAX_CHUNK_BYTES = 2 ** 20;
export const RUN_FIELDS = 5;

/** For each lane, the bytes that the lanes before it take in one row, and last the whole row's. */
export function laneOffsets(lanes: readonly LaneType[]): number[] {
  const offsets = [0];
  for (const lane of lanes) offsets.push(offsets[offsets.length - 1] + laneBytes(lane));
  return offsets;
}

function storeInt32(first: number, count: number, address: Address): void {
  const slab = slabAt(address);
  const offset = offsetOf(address);
  if (count >= MIN_BULK_ROWS) copyBytes(new Uint8Array(I32.buffer, 4 * first, 4 * count), slab.bytes, offset);
  else for (let i = 0; i < count; i++) slab.int32[(offset >> 2) + i] = I32[first + i];
}

/** Appends batches to chunks, in which each lane is one array. */
export class Collector implements Consumer {
  private readonly offsets: readonly number[];
  private readonly runs: number[] = [];
  private readonly least: number[];
  private readonly greatest: number[];
  private readonly partitionCounts: Int32Array | undefined;
  private chunk: Address = 0;
  private capacity = 0;
  private used = 0;
  private morselRows = 0;

  constructor(
    private readonly step: CollectStep,
    private readonly task: Task,
  ) {
    this.offsets = laneOffsets(step.vectors.map(({ type }) => type));
    this.least = step.vectors.map(() => Infinity);
    this.greatest = step.vectors.map(() => -Infinity);
    this.partitionCounts = step.partitions ? new Int32Array(step.partitions) : undefined;
  }

  push(count: number): void {
    const { step, task } = this;
    if (this.used + count > this.capacity) this.addChunk(count);
    step.vectors.forEach((vector, lane) => {
      const bytes = laneBytes(vector.type);
      const address = this.chunk + this.offsets[lane] * this.capacity + this.used * bytes;
      storeInt32(task.byteOf(vector) >> 2, (count * bytes) >> 2, address);
      if (step.measured[lane]) this.measure(lane, count);
    });
    this.extendRun(count);
    if (this.partitionCounts)
      countPartitions(task.indexOf(step.vectors[step.vectors.length - 1]), count, this.partitionCounts);
    if (step.limit === undefined) return;
    Atomics.add(task.progress, 1, count);
    this.morselRows += count;
    task.satisfied = this.morselRows >= step.limit;
  }

  /** Morsels are taken in order, and each is finished or gives the limit alone, so the first rows are all there. */
  hasEnough(): boolean {
    return this.step.limit !== undefined && Atomics.load(this.task.progress, 1) >= this.step.limit;
  }

  endMorsel(): void {
    this.morselRows = 0;
  }

  result(): Collected {
    return { runs: this.runs, least: this.least, greatest: this.greatest, partitionCounts: this.partitionCounts };
  }

  private addChunk(atLeast: number): void {
    const rowBytes = this.offsets[this.offsets.length - 1];
    const rows = Math.max(atLeast, Math.min(4 * this.capacity, Math.floor(MAX_CHUNK_BYTES / Math.max(rowBytes, 1))));
    this.capacity = rows + (rows & 1);
    this.chunk = this.task.scratch.allocate(this.capacity * rowBytes);
    this.used = 0;
  }

  private extendRun(count: number): void {
    const { runs } = this;
    if (this.used > 0 && runs[runs.length - RUN_FIELDS] === this.task.morsel) runs[runs.length - 1] += count;
    else runs.push(this.task.morsel, this.chunk, this.capacity, this.used, count);
    this.used += count;
  }

  private measure(lane: number, count: number): void {
    const vector = this.step.vectors[lane];
    const isInt32 = vector.type === 'int32';
    const first = this.task.indexOf(vector);
    const bulk = count >= MIN_BULK_ROWS ? count & ~3 : 0;
    if (bulk > 0) {
      (isInt32 ? simd().extremesInt32 : simd().extremesFloat64)(this.task.byteOf(vector), bulk);
      this.include(lane, isInt32, SCRATCH_AT / laneBytes(vector.type), 32 / laneBytes(vector.type));
    }
    this.include(lane, isInt32, first + bulk, count - bulk);
  }

  private include(lane: number, isInt32: boolean, first: number, count: number): void {
    for (let at = first; at < first + count; at++) {
      const value = isInt32 ? I32[at] : F64[at];
      if (value < this.least[lane]) this.least[lane] = value;
      if (value > this.greatest[lane]) this.greatest[lane] = value;
    }
  }
}

function countPartitions(first: number, count: number, counts: Int32Array): void {
  for (let i = 0; i < count; i++) counts[I32[first + i]]++;
}
