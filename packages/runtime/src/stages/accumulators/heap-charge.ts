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

  /** All that was counted has been dropped. */
  reset(): void {
    this.bytes = 0;
  }
}
