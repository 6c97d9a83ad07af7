import type { Address, Arena, MemoryPool } from '@planisphere/runtime';
import type { Snapshot } from './snapshot.js';
import { blocksOf } from './stored-cell.js';
import type { TableVersion } from './table-version.js';

class Counts<Item> {
  private readonly counts = new Map<Item, number>();

  /** Whether it was the first use. */
  add(item: Item): boolean {
    const count = this.counts.get(item) ?? 0;
    this.counts.set(item, count + 1);
    return count === 0;
  }

  /** Whether it was the last use. */
  remove(item: Item): boolean {
    const count = this.counts.get(item) ?? 0;
    if (count === 1) return this.counts.delete(item);
    this.counts.set(item, count - 1);
    return false;
  }
}

/** Counts who uses each snapshot, table version and block, and frees a block when its last user goes. */
export class Leases {
  private readonly snapshots = new Counts<Snapshot>();
  private readonly versions = new Counts<TableVersion>();
  private readonly blocks = new Counts<Address>();

  constructor(private readonly memory: MemoryPool) {}

  /** A new snapshot takes its new blocks over from `arena`. */
  acquire(snapshot: Snapshot, arena?: Arena): Snapshot {
    if (!this.snapshots.add(snapshot)) return snapshot;
    for (const version of snapshot.versions.values()) {
      if (!this.versions.add(version)) continue;
      for (const block of version.partitions.flat().flatMap(blocksOf)) if (this.blocks.add(block)) arena?.keep(block);
    }
    return snapshot;
  }

  release(snapshot: Snapshot): void {
    if (!this.snapshots.remove(snapshot)) return;
    for (const version of snapshot.versions.values()) {
      if (!this.versions.remove(version)) continue;
      for (const block of version.partitions.flat().flatMap(blocksOf)) {
        if (this.blocks.remove(block)) this.memory.release(block);
      }
    }
  }
}
