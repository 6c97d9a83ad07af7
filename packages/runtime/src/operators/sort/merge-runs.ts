import { type Address, int32At } from '../../memory/slabs.js';
import type { JobContext } from '../../threads/job.js';
import { compareRows, digitsOf, type SortColumn } from './sort-words.js';

export interface MergeTask {
  readonly keys: readonly SortColumn[];
  /** The first row of each sorted run, and last the row count. */
  readonly boundaries: readonly number[];
  /** Int32, for the rows in order. */
  readonly order: Address;
}

/** Merges sorted runs through a heap of their next rows. */
export function mergeRuns({ keys, boundaries, order }: MergeTask, context: JobContext): void {
  const rowCount = boundaries[boundaries.length - 1];
  const [digits, rows] = [digitsOf(keys, rowCount), int32At(order, rowCount)];
  const compare = (a: { next: number }, b: { next: number }): number =>
    compareRows(digits, a.next, b.next) || a.next - b.next;
  const runs = boundaries.slice(1).map((end, run) => ({ next: boundaries[run], end }));
  const heap = runs.filter(({ next, end }) => next < end).sort(compare);
  for (let at = 0; at < rowCount; at++) {
    if (at % 4096 === 0) context.checkCancelled();
    rows[at] = heap[0].next++;
    const moved = heap[0].next < heap[0].end ? heap[0] : heap.pop();
    if (!moved || heap.length === 0) continue;
    let parent = 0;
    for (let child = 1; child < heap.length; child = 2 * parent + 1) {
      if (child + 1 < heap.length && compare(heap[child + 1], heap[child]) < 0) child++;
      if (compare(moved, heap[child]) < 0) break;
      heap[parent] = heap[child];
      parent = child;
    }
    heap[parent] = moved;
  }
}
