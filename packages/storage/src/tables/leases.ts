import type { Address, Arena, MemoryPool } from '@planisphere/runtime';
import type { Snapshot } from './snapshot.js';
import { blocksOf, type StoredCell } from './stored-cell.js';
import type { TableVersion } from './table-version.js';

class Counts<Item> {
  private readonly counts = new Map<Item, number>();

  items(): Iterable<Item> {
    return this.counts.keys();
  }

  has(item: Item): boolean {
    return this.counts.has(item);
  }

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

/**
 * Counts who uses each snapshot, list of cells, cell and block, and frees a block when its last user goes. Snapshots
 * share most of these, and only what is new is looked into.
 */
export class Leases {
  private readonly snapshots = new Counts<Snapshot>();
  private readonly versions = new Counts<TableVersion>();
  private readonly lists = new Counts<readonly StoredCell[]>();
  private readonly cells = new Counts<StoredCell>();
  private readonly blocks = new Counts<Address>();

  constructor(readonly memory: MemoryPool) {}

  /** The cells of all leased snapshots. */
  leasedCells(): Iterable<StoredCell> {
    return this.cells.items();
  }

  holds(version: TableVersion): boolean {
    return this.versions.has(version);
  }

  /** A new snapshot takes its new blocks over from `arena`. */
  acquire(snapshot: Snapshot, arena?: Arena): Snapshot {
    for (const block of this.count(snapshot, 'add')) arena?.keep(block);
    return snapshot;
  }

  release(snapshot: Snapshot): void {
    for (const block of this.count(snapshot, 'remove')) this.memory.release(block);
  }

  /** Gives the blocks of which it was the first use, or the last. */
  private count(snapshot: Snapshot, change: 'add' | 'remove'): Address[] {
    if (!this.snapshots[change](snapshot)) return [];
    return [...snapshot.versions.values()]
      .flatMap((version) => (this.versions[change](version) ? version.partitions : []))
      .flatMap((list) => (this.lists[change](list) ? list.filter((stored) => this.cells[change](stored)) : []))
      .flatMap((stored) => blocksOf(stored).filter((block) => this.blocks[change](block)));
  }
}
