import { allocateZeros } from '../memory/arena.js';
import { type Address, clear, copy, float64At, int32At } from '../memory/slabs.js';
import type { AggregateStep } from '../pipeline/program.js';
import type { BoundKernel, Consumer, Task } from '../pipeline/task.js';
import { MAX_BATCH_ROWS } from '../simd/heap.js';
import { Accumulators } from './accumulators/accumulators.js';

/** A table that may be flushed early is, at about this size, so that it stays in the cache. */
const FULL_BYTES = 8 * 2 ** 20;
const MIN_ROWS_A_GROUP = 1.25;

/**
 * The groups of one task. Each is a record of doubles: its hash or place, its keys, and its aggregates' states, which
 * start as zeros. The kernels read and write the public fields.
 */
export class Aggregator implements Consumer {
  records: Float64Array = new Float64Array(0);
  /** 0 for a vacant slot, or 1 more than the index of a record. */
  slots: Int32Array = new Int32Array(0);
  /** The index that the next new record gets. */
  end = 0;
  /** The index of the first record that the emitting kernel reads. */
  emitFrom = 0;
  /** Receives what a kernel read only to warm the cache, so that V8 keeps the reads. */
  touched = 0;
  readonly accumulators: Accumulators;
  private recordsAt: Address = 0;
  private slotsAt: Address = 0;
  private clearedTo = 0;
  private rowsSinceFlush = 0;
  private isWorthFilling = true;
  private readonly kernels: readonly BoundKernel[];
  private readonly emit: BoundKernel | undefined;

  constructor(
    private readonly step: AggregateStep,
    private readonly task: Task,
    private readonly next: Consumer,
  ) {
    this.kernels = step.kernels.map((kernel) => task.bind(kernel));
    this.emit = step.emit && task.bind(step.emit);
    this.accumulators = new Accumulators(step.accumulators, step.stride, task);
    if (step.lookup.kind === 'dense') this.slots = this.vacantSlots(step.lookup.size);
    if (step.lookup.kind !== 'only') return;
    this.makeRoom(1);
    this.end = step.stride;
  }

  push(count: number): void {
    if (this.step.lookup.kind !== 'only') this.makeRoom(count);
    for (const kernel of this.kernels) kernel(count, this);
    if (!this.emit) this.next.push(count);
    if (this.step.flush === 'full') this.flushIfFull(count);
  }

  endMorsel(): void {
    if (this.step.flush === 'morsel') this.flush();
  }

  finish(): void {
    this.emitAll();
  }

  private emitAll(): void {
    const { step, task, emit } = this;
    if (!emit) return;
    for (
      this.emitFrom = 0;
      this.emitFrom < this.end && !task.satisfied;
      this.emitFrom += task.batchRows * step.stride
    ) {
      task.context.checkCancelled();
      const count = Math.min(task.batchRows, (this.end - this.emitFrom) / step.stride) | 0;
      this.next.push(emit(count, this));
    }
  }

  /** Where few rows share a group, a large table only costs cache misses, so it is then flushed after every batch. */
  private flushIfFull(newRows: number): void {
    this.rowsSinceFlush += newRows;
    if (this.isWorthFilling && 8 * this.end <= FULL_BYTES) return;
    this.isWorthFilling &&= this.rowsSinceFlush > (MIN_ROWS_A_GROUP * this.end) / this.step.stride;
    this.rowsSinceFlush = 0;
    if (!this.isWorthFilling) this.slots = this.slots.subarray(0, 4 * MAX_BATCH_ROWS);
    this.flush();
  }

  private flush(): void {
    const { records, slots, step } = this;
    this.emitAll();
    if (step.lookup.kind === 'hashed' && this.end > 0) clear(this.slotsAt, slots.byteLength);
    if (step.lookup.kind === 'dense') for (let at = 0; at < this.end; at += step.stride) slots[records[at] | 0] = 0;
    this.end = this.clearedTo = 0;
    this.accumulators.clear();
  }

  private makeRoom(newGroups: number): void {
    const { lookup, stride } = this.step;
    const most = lookup.kind === 'dense' ? lookup.size * stride : Infinity;
    const needed = Math.min(most, this.end + newGroups * stride);
    if (needed > this.records.length) {
      const length = Math.min(most, Math.max(needed, (needed < FULL_BYTES / 32 ? 4 : 2) * this.records.length));
      const address = this.task.scratch.allocate(8 * length);
      copy(this.recordsAt, address, 8 * this.end);
      this.records = float64At((this.recordsAt = address), length);
      this.clearedTo = this.end;
    }
    if (needed > this.clearedTo) clear(this.recordsAt + 8 * this.clearedTo, 8 * (needed - this.clearedTo));
    this.clearedTo = Math.max(this.clearedTo, needed);
    if (lookup.kind === 'hashed' && (2 * needed) / stride > this.slots.length) this.rehash((4 * needed) / stride);
  }

  private vacantSlots(length: number): Int32Array {
    this.slotsAt = allocateZeros(this.task.scratch, 4 * length);
    return int32At(this.slotsAt, length);
  }

  private rehash(atLeast: number): void {
    const slots = this.vacantSlots(2 ** Math.ceil(Math.log2(atLeast)));
    const { records, end } = this;
    const mask = slots.length - 1;
    for (let at = 0; at < end; at += this.step.stride) {
      let slot = records[at] & mask;
      while (slots[slot] !== 0) slot = (slot + 1) & mask;
      slots[slot] = at + 1;
    }
    this.slots = slots;
  }
}
