import type { Allocator } from '@planisphere/runtime';
import { CellPager } from '../cell-files/cell-pager.js';
import type { Snapshot } from '../tables/snapshot.js';
import type { Persistence, SnapshotOwner } from '../transactions/persistence.js';
import { type Layout, openCatalog } from './catalog-file.js';
import { DatabaseFolder } from './database-folder.js';
import { KEYS } from './keys.js';
import type { Change, Records } from './records.js';
import { SessionFiles, type Usage } from './session-files.js';
import { Session } from './sessions.js';
import { type HeadRecord, readSnapshot, snapshotChanges } from './snapshot-records.js';

const COLLECT_EVERY_MS = 1000;

export interface DurableOptions extends Layout {
  readonly path: string;
  /** Is called before each write, which fails if it throws. */
  readonly beforeWrite?: ((kind: 'cell' | 'commit') => void) | undefined;
}

/** Keeps a store's snapshots in a folder, which other stores and processes may have open too. */
export class DurableStore implements Persistence {
  readonly folder: SessionFiles;
  /** The number of each snapshot that has been read or committed. */
  private readonly commits = new WeakMap<Snapshot, number>();
  private isCommitting = false;
  private isClosing = false;
  private isClosed = false;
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

  get sessionId(): string {
    return this.session.id;
  }

  /** Whether a session is another one, that has neither ended nor died. */
  isOpenElsewhere(sessionId: string): boolean {
    return this.session.hasLivingOther(sessionId);
  }

  attach(owner: SnapshotOwner): void {
    this.owner = owner;
    this.collectLater();
  }

  refresh(current: Snapshot, allocator: Allocator): Snapshot {
    const { records, session } = this;
    if (this.isClosed) return current;
    records.renew();
    const [seen, commit] = [this.commitOf(current), records.stampOf(KEYS.head) ?? 0];
    if (commit === seen) return current;
    // The owner is about to publish its own commit, and need not read it back.
    if (this.isCommitting && commit === seen + 1 && records.get<HeadRecord>(KEYS.head).value.session === session.id)
      return current;
    session.checkAlive();
    const newest = readSnapshot(current, { records, seen, folder: this.folder.location, allocator });
    this.commits.set(newest, commit);
    return newest;
  }

  async commit(before: Snapshot, after: Snapshot): Promise<boolean> {
    this.options.beforeWrite?.('commit');
    const seen = this.commitOf(before);
    const head: HeadRecord = { partitions: after.partitions, session: this.session.id };
    const changes: Change[] = [...snapshotChanges(before, after), [KEYS.head, { value: head }]];
    this.isCommitting = true;
    try {
      const isWritten = await this.records.write(changes, seen + 1, { key: KEYS.head, stamp: seen });
      if (isWritten) this.commits.set(after, seen + 1);
      return isWritten;
    } finally {
      this.isCommitting = false;
    }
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
      const { owner } = this;
      if (!owner) return;
      const removed = await this.folder.collect(() => this.usageOf(owner));
      if (removed.length > 0) CellPager.of(owner.leases.memory).forget(new Set(removed));
    };
    return (this.collecting = this.collecting.then(collect, collect));
  }

  /** What it fails to tidy up, the next session does. */
  async close(): Promise<void> {
    clearTimeout(this.timer);
    this.isClosing = true;
    await this.collect().catch(() => {});
    this.isClosed = true;
    await this.session.end().catch(() => {});
    await this.records.close();
  }

  /** The empty snapshot that a store starts from comes before all. */
  private commitOf(snapshot: Snapshot): number {
    return this.commits.get(snapshot) ?? 0;
  }

  private usageOf(owner: SnapshotOwner): Usage {
    const newest = owner.newest();
    const committed = [...newest.versions.values()].flatMap(({ partitions }) => partitions.flat());
    // Transactions that are open at the end will never commit.
    return {
      commit: this.commitOf(newest),
      committed,
      leased: this.isClosing ? committed : owner.leases.leasedCells(),
    };
  }

  /** A collection that fails leaves files for the next. */
  private collectLater(): void {
    const again = (): void => (this.isClosing ? undefined : this.collectLater());
    this.timer = setTimeout(() => void this.collect().then(again, again), COLLECT_EVERY_MS).unref();
  }
}
