import type { BoundKernel, Consumer, Task } from '../pipeline/task.js';

/**
 * Drives a kernel that may give many rows for one. The kernel returns when its output is full or it has worked long
 * enough, and leaves its place in this object's fields to go on from.
 */
export class Expander implements Consumer {
  /** The input row that the kernel is at. */
  row = 0;
  /** Whether it has started on that row, in which case the next two fields hold. */
  started = 0;
  candidate = 0;
  matched = 0;
  readonly capacity: number;

  constructor(
    private readonly kernel: BoundKernel,
    private readonly task: Task,
    private readonly next: Consumer,
  ) {
    this.capacity = task.batchRows;
  }

  push(count: number): void {
    this.row = this.started = 0;
    while (this.row < count && !this.task.satisfied) {
      const produced = this.kernel(count, this);
      if (produced > 0) this.next.push(produced);
      this.task.context.checkCancelled();
    }
  }
}
