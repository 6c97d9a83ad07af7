import { type Address, clear } from './slabs.js';

/** Gives blocks of shared memory, aligned to 64 bytes and not cleared, or throws OUT_OF_MEMORY. */
export interface Allocator {
  allocate(bytes: number): Address;
}

export function allocateZeros(allocator: Allocator, bytes: number): Address {
  const block = allocator.allocate(bytes);
  clear(block, bytes);
  return block;
}

/** A memory pool, or an account with one. */
export interface BlockSource extends Allocator {
  release(block: Address): void;
}

/** Blocks that are released together, whether the work that used them ended well or not. */
export class Arena implements Allocator {
  private readonly blocks = new Set<Address>();
  private readonly deferred: (() => void)[] = [];

  constructor(private readonly pool: BlockSource) {}

  allocate(bytes: number): Address {
    const block = this.pool.allocate(bytes);
    this.blocks.add(block);
    return block;
  }

  /** Lets a block outlive the arena. Its new owner gives it to `MemoryPool.release`. */
  keep(block: Address): void {
    this.blocks.delete(block);
  }

  /** Has something else end with the arena, such as a hold on cached blocks. */
  defer(end: () => void): void {
    this.deferred.push(end);
  }

  release(): void {
    for (const end of this.deferred.splice(0)) end();
    for (const block of this.blocks) this.pool.release(block);
    this.blocks.clear();
  }
}
