import type { Arena } from '@planisphere/runtime';
import type { CellFolder } from '../cell-files/flush.js';
import type { Leases } from '../tables/leases.js';
import type { Snapshot } from '../tables/snapshot.js';

export interface SnapshotOwner {
  readonly leases: Leases;
  newest(): Snapshot;
}

/** Keeps the committed snapshots of a store, which other processes may commit to as well. */
export interface Persistence {
  /** Where writes put their large cells, before they commit. */
  readonly folder: CellFolder;
  /** Tells this opening of the database from the others. */
  readonly sessionId: string;
  /** Is told where to find the snapshots that are in use. */
  attach(owner: SnapshotOwner): void;
  /** The newest committed snapshot. It shares with `current` all that has not changed, or is `current` itself. */
  refresh(current: Snapshot, arena: Arena): Snapshot;
  /** Resolves once `after` is on disk, or with false if `before` is no longer the newest. Calls never overlap. */
  commit(before: Snapshot, after: Snapshot): Promise<boolean>;
  close(): Promise<void>;
}
