import type { Allocator } from '@planisphere/runtime';
import { CellPager } from '../cell-files/cell-pager.js';
import type { Snapshot } from '../tables/snapshot.js';
import type { Persistence, SnapshotOwner } from '../transactions/persistence.js';
import { type Layout, openCatalog } from './catalog-file.js';
import { DatabaseFolder } from './database-folder.js';
import { KEYS } from './keys.js';
import type { Records } from './records.js';
import { SessionFiles, type Usage } from './session-files.js';
import { Session } from './sessions.js';
import { readSnapshot, snapshotChanges } from './snapshot-records.js';

const COLLECT_EVERY_MS = 1000;

export interface DurableOptions extends Layout {
  readonly path: string;
  /** Is called before each write, which fails if it throws. */
  readonly beforeWrite?: ((kind: 'cell' | 'commit') => void) | undefined;
}

/** Keeps a store's snapshots in a folder, which other stores and processes may have open too. */
export class DurableStore implements Persistence {
  readonly folder: SessionFiles;
  /** The commit that the owner's newest snapshot is of. */
  private seen = 0;
  private owner: SnapshotOwner | undefined;
  private timer: NodeJS.Timeout | undefined;
  private collecting: Promise<void> = Promise.resolve();

  private constructor(
    private readonly records: Records,
    private readonly session: Session,
    location: string,
    private readonly options: DurableOptions,
  ) {
    this.folder = new SessionFiles(location, session, options.beforeWrite);
  }

  /** Makes the database if the folder is empty or absent. */
  static async open(options: DurableOptions): Promise<DurableStore> {
    const { records, location } = await openCatalog(new DatabaseFolder(options.path), options, true);
    try {
      return new DurableStore(records, await Session.start(records), location, options);
    } catch (error) {
      await records.close();
      throw error;
    }
  }

  attach(owner: SnapshotOwner): void {
    this.owner = owner;
    this.collectLater();
  }

  refresh(current: Snapshot, allocator: Allocator): Snapshot {
    const { records, seen } = this;
    const commit = this.newestCommit();
    if (commit === seen) return current;
    this.session.checkAlive();
    const newest = readSnapshot(current, { records, seen, folder: this.folder.location, allocator });
    this.seen = commit;
    return newest;
  }

  async commit(before: Snapshot, after: Snapshot): Promise<boolean> {
    const { records, seen } = this;
    this.options.beforeWrite?.('commit');
    if (!(await records.write(snapshotChanges(before, after), seen + 1, { key: KEYS.head, stamp: seen }))) return false;
    this.seen = seen + 1;
    return true;
  }

  /** What the optimizer had learned when a session last saved it. */
  readLearning(): string | undefined {
    return this.records.find(KEYS.learning)?.blob(0).toString();
  }

  async writeLearning(text: string): Promise<void> {
    await this.records.write([[KEYS.learning, { value: null, blobs: [Buffer.from(text)] }]], 0);
  }

  /** Removes the files that no session needs. It also happens by itself. */
  collect(): Promise<void> {
    const collect = async (): Promise<void> => {
      const removed = await this.folder.collect(() => this.usage());
      if (this.owner && removed.length > 0) CellPager.of(this.owner.leases.memory).forget(new Set(removed));
    };
    return (this.collecting = this.collecting.then(collect, collect));
  }

  /** What it fails to tidy up, the next session does. */
  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.timer = undefined;
    await this.collect().catch(() => {});
    await this.session.end().catch(() => {});
    await this.records.close();
  }

  private newestCommit(): number {
    this.records.renew();
    return this.records.stampOf(KEYS.head) ?? 0;
  }

  /** None while a commit is between the disk and the owner. */
  private usage(): Usage | undefined {
    const { owner } = this;
    const newest = owner?.newest();
    if (!owner || !newest || this.newestCommit() !== this.seen) return undefined;
    const committed = [...newest.versions.values()].flatMap(({ partitions }) => partitions.flat());
    return { commit: this.seen, committed, leased: owner.leases.leasedCells() };
  }

  /** A collection that fails leaves files for the next. */
  private collectLater(): void {
    const again = (): void => this.timer && this.collectLater();
    this.timer = setTimeout(() => void this.collect().then(again, again), COLLECT_EVERY_MS).unref();
  }
}
