import type { Address, BlockCache, MemoryPool } from '@planisphere/runtime';

/** Cells, or single columns of them, that are in shared memory and can be read again from a file. */
export interface CachedCells {
  readonly cells: readonly { readonly block: Address }[];
  readonly bytes: number;
  /** The statements that use it. */
  pins: number;
  /** Called as its memory is freed. */
  readonly onEvict: () => void;
}

/** Decoded columns of files. Those that no statement uses are freed, oldest first, when memory is needed. */
export class CellCache implements BlockCache {
  /** From the least to the most recently used. */
  private readonly unpinned = new Set<CachedCells>();
  evictableBytes = 0;
  pinnedBytes = 0;

  constructor(
    private readonly memory: MemoryPool,
    private limit: number,
  ) {
    memory.caches.add(this);
  }

  /** Whether so many more bytes fit, and leave as much again for the query itself. */
  hasRoomFor(bytes: number): boolean {
    return this.pinnedBytes + bytes <= this.limit && 2 * bytes <= this.memory.availableBytes;
  }

  resize(limit: number): void {
    this.limit = limit;
    this.trim();
  }

  pin(column: CachedCells): void {
    if (column.pins++ > 0) return;
    if (this.unpinned.delete(column)) this.evictableBytes -= column.bytes;
    this.pinnedBytes += column.bytes;
  }

  unpin(columns: Iterable<CachedCells>): void {
    for (const column of columns) {
      if (--column.pins > 0) continue;
      this.unpinned.add(column);
      this.evictableBytes += column.bytes;
      this.pinnedBytes -= column.bytes;
    }
    this.trim();
  }

  evict(bytes: number): void {
    const goal = this.evictableBytes - bytes;
    for (const column of this.unpinned) {
      if (this.evictableBytes <= goal) return;
      this.drop(column);
    }
  }

  /** Frees it now, unless it is in use. */
  drop(column: CachedCells): void {
    if (!this.unpinned.delete(column)) return;
    this.evictableBytes -= column.bytes;
    for (const { block } of column.cells) this.memory.release(block);
    column.onEvict();
  }

  private trim(): void {
    this.evict(this.limit === 0 ? Infinity : this.pinnedBytes + this.evictableBytes - this.limit);
  }
}
