import type { MemoryPool } from '@planisphere/runtime';
import type { LoadedColumn } from './read-split.js';

/** A column of a split in shared memory. */
export interface CachedColumn extends Readonly<LoadedColumn> {
  /** The statements that use it. */
  pins: number;
  /** Called as its memory is freed. */
  readonly onEvict: () => void;
}

/** Decoded columns of files. Those that no statement uses are freed, oldest first, when memory is needed. */
export class CellCache {
  /** From the least to the most recently used. */
  private readonly unpinned = new Set<CachedColumn>();
  private unpinnedBytes = 0;
  private pinnedBytes = 0;

  constructor(
    private readonly memory: MemoryPool,
    private limit: number,
  ) {
    memory.reclaim = (bytes) => this.evict(bytes);
  }

  /** Whether so many more bytes fit, and leave as much again for the query itself. */
  hasRoomFor(bytes: number): boolean {
    const free = this.memory.limit - this.memory.usedBytes + this.unpinnedBytes;
    return this.pinnedBytes + bytes <= this.limit && 2 * bytes <= free;
  }

  resize(limit: number): void {
    this.limit = limit;
    this.trim();
  }

  pin(column: CachedColumn): void {
    if (column.pins++ > 0) return;
    if (this.unpinned.delete(column)) this.unpinnedBytes -= column.bytes;
    this.pinnedBytes += column.bytes;
  }

  unpin(columns: Iterable<CachedColumn>): void {
    for (const column of columns) {
      if (--column.pins > 0) continue;
      this.unpinned.add(column);
      this.unpinnedBytes += column.bytes;
      this.pinnedBytes -= column.bytes;
    }
    this.trim();
  }

  private trim(): void {
    this.evict(this.limit === 0 ? Infinity : this.pinnedBytes + this.unpinnedBytes - this.limit);
  }

  private evict(bytes: number): void {
    const goal = this.unpinnedBytes - bytes;
    for (const column of this.unpinned) {
      if (this.unpinnedBytes <= goal) return;
      this.unpinned.delete(column);
      this.unpinnedBytes -= column.bytes;
      for (const { block } of column.cells) this.memory.release(block);
      column.onEvict();
    }
  }
}
