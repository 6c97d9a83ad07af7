import type { Address } from '../memory/slabs.js';
import { compareTexts } from '../values/text.js';

/** The length of a place that holds no text yet. */
const VACANT = -1;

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

/** The same for texts that last as long as the query. With `sign` -1 it tracks the greatest. */
export class TextThreshold {
  private readonly addresses: Float64Array;
  private readonly lengths: Int32Array;

  constructor(
    count: number,
    private readonly sign: number,
  ) {
    this.addresses = new Float64Array(count);
    this.lengths = new Int32Array(count).fill(VACANT);
  }

  /** 1 while fewer than `count` texts have been offered. */
  hasRoom(): number {
    return +(this.lengths[0] === VACANT);
  }

  /** 1 if the text may be among the least. */
  offer(address: Address, length: number): number {
    const order = this.compareHeld(0, address, length);
    if (order > 0) this.replaceGreatest(address, length);
    return +(order >= 0);
  }

  private compareHeld(place: number, address: Address, length: number): number {
    const held = this.lengths[place];
    if (held === VACANT || length === VACANT) return +(held === VACANT) - +(length === VACANT);
    return (this.sign * compareTexts(this.addresses[place], held, address, length)) | 0;
  }

  private replaceGreatest(address: Address, length: number): void {
    const { addresses, lengths } = this;
    let parent = 0;
    for (let child = 1; child < lengths.length; child = 2 * parent + 1) {
      if (child + 1 < lengths.length && this.compareHeld(child + 1, addresses[child], lengths[child]) > 0) child++;
      if (this.compareHeld(child, address, length) <= 0) break;
      addresses[parent] = addresses[child];
      lengths[parent] = lengths[child];
      parent = child;
    }
    addresses[parent] = address;
    lengths[parent] = length;
  }
}
