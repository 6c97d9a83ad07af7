import type { BlockSource } from './arena.js';
import { blockBytesOf, type MemoryPool, outOfMemory } from './memory-pool.js';
import type { Address } from './slabs.js';

/** What a query may hold, by the word of whoever shares memory out. */
export interface Allowance {
  /** The most that it could be given. */
  readonly limit: number;
  /** Names the limit in an error. */
  readonly limitName: string;
  /** Is told what the query is about to hold in all, and throws to refuse it. */
  cover?(bytes: number): void;
}

/** The part of a memory pool that one query holds, or several through accounts of their own. */
export class MemoryAccount implements BlockSource {
  usedBytes = 0;
  peakBytes = 0;

  constructor(
    private readonly pool: MemoryPool | MemoryAccount,
    private readonly allowance?: Allowance,
  ) {}

  get limit(): number {
    return Math.min(this.pool.limit, this.allowance?.limit ?? Infinity);
  }

  /** What neither its limit nor the pool's other users deny it. */
  get availableBytes(): number {
    return Math.max(0, Math.min(this.limit - this.usedBytes, this.pool.availableBytes));
  }

  allocate(wanted: number): Address {
    return this.charging(blockBytesOf(wanted), () => this.pool.allocate(wanted));
  }

  /** Gives the size of the block. */
  release(block: Address): number {
    const bytes = this.pool.release(block);
    this.usedBytes -= bytes;
    return bytes;
  }

  /** Counts memory held outside the slabs, until the returned function is called. */
  reserve(bytes: number): () => void {
    const release = this.charging(bytes, () => this.pool.reserve(bytes));
    return () => {
      release();
      this.usedBytes -= bytes;
    };
  }

  private charging<Taken>(bytes: number, take: () => Taken): Taken {
    const { allowance, usedBytes } = this;
    if (allowance && usedBytes + bytes > allowance.limit) throw outOfMemory(bytes, usedBytes, allowance);
    allowance?.cover?.(usedBytes + bytes);
    const taken = take();
    this.usedBytes += bytes;
    this.peakBytes = Math.max(this.peakBytes, this.usedBytes);
    return taken;
  }
}
