import type { Allocator } from '../../memory/arena.js';

const BLOCK_BYTES = 4 * 2 ** 20;

/** Counts memory outside the pool against its limit, by taking blocks that it never touches. */
export class HeapCharge {
  private bytes = 0;
  private chargedBytes = 0;

  constructor(private readonly memory: Allocator) {}

  add(bytes: number): void {
    this.bytes += bytes;
    for (; this.bytes > this.chargedBytes + BLOCK_BYTES; this.chargedBytes += BLOCK_BYTES) {
      this.memory.allocate(BLOCK_BYTES);
    }
  }

  /** A copy of the array with room for at least `length` doubles. */
  grow(doubles: Float64Array, length: number): Float64Array {
    const grownLength = Math.max(length, 2 * doubles.length);
    this.add(8 * (grownLength - doubles.length));
    const grown = new Float64Array(grownLength);
    grown.set(doubles);
    return grown;
  }

  /** All that was counted has been dropped. */
  reset(): void {
    this.bytes = 0;
  }
}
