/** Tracks the `count` least numbers offered, so that a top-N can drop rows that cannot be among its first. */
export class Threshold {
  /** No greater number can be among the least. */
  bound = Infinity;
  private readonly heap: Float64Array;

  constructor(count: number) {
    this.heap = new Float64Array(count).fill(Infinity);
  }

  /** Takes a number below the bound in place of the greatest held. */
  offer(value: number): void {
    const { heap } = this;
    let parent = 0;
    for (let child = 1; child < heap.length; child = 2 * parent + 1) {
      if (child + 1 < heap.length && heap[child + 1] > heap[child]) child++;
      if (heap[child] <= value) break;
      heap[parent] = heap[child];
      parent = child;
    }
    heap[parent] = value;
    this.bound = heap[0];
  }
}
