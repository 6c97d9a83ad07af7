import { Arena, type Runtime } from '@planisphere/runtime';
import { ExternalTable } from '../external/external-table.js';
import { JobRunner } from '../jobs/job-runner.js';
import type { Snapshot } from '../tables/snapshot.js';
import type { Store } from '../tables/store.js';
import { type DocumentReference, writeDocument } from './documents.js';
import { FrontEndFolder, RENEWAL_MS } from './front-end-folder.js';
import { type Edition, PublishedTable, type Version } from './published-table.js';
import type { QueryDocument } from './query-document.js';

const SWEEP_EVERY_MS = 600_000;
/** Nothing tells when a file will no longer be queried. */
const KEEP_EXTERNAL_MS = 600_000;

export interface PublisherOptions {
  /** A folder or an `s3://` address, which every worker can read under the same name. */
  readonly store: string;
  readonly runtime: Runtime;
  /** The database whose snapshots are published. */
  readonly tables: Pick<Store, 'snapshot' | 'holds'>;
}

export interface PublicationRequest {
  /** Unique, and safe as a file name. */
  readonly id: string;
  /** Must stay leased until the publication is withdrawn. */
  readonly snapshot: Snapshot;
  readonly tables: readonly string[];
  readonly plan: unknown;
  readonly signal: AbortSignal | undefined;
}

export interface Publication {
  readonly document: DocumentReference;
  /** Never fails. What it cannot remove goes with the front end's folder. */
  withdraw(): Promise<void>;
}

/** Puts what a front end's queries read into the shared store, once, and removes it when it is no longer needed. */
export class Publisher {
  /** By a stored table's id, or an external one's name. */
  private readonly published = new Map<string, PublishedTable>();
  private readonly timer = setInterval(() => this.inBackground(() => this.maintain()), RENEWAL_MS).unref();
  private readonly background = new Set<Promise<void>>();
  private sweptAt = performance.now();

  private constructor(
    private readonly options: PublisherOptions,
    private readonly folder: FrontEndFolder,
  ) {}

  /** Fails if the store cannot be written. */
  static async open(options: PublisherOptions): Promise<Publisher> {
    const folder = new FrontEndFolder(options.store);
    await folder.renew();
    const publisher = new Publisher(options, folder);
    publisher.inBackground(() => folder.sweep());
    return publisher;
  }

  async publish({ id, snapshot, tables, plan, signal }: PublicationRequest): Promise<Publication> {
    const { runtime } = this.options;
    const jobs = new JobRunner(runtime, new Arena(runtime.memory), runtime.inlineWork, signal);
    const editions = new Map<string, Edition>();
    const leave = async (): Promise<void> => {
      for (const edition of editions.values())
        Object.assign(edition, { users: edition.users - 1, usedAt: performance.now() });
      editions.clear();
      await this.inBackground(() => this.collect());
    };
    try {
      for (const name of new Set(tables)) {
        const version = snapshot.splitTable(name)?.table ?? snapshot.version(name);
        editions.set(name, await this.tableOf(version).use(version, jobs, signal));
      }
      const manifests = new Map([...editions].map(([name, { manifest }]) => [name, manifest]));
      const document = await writeDocument(`${this.folder.location}/${id}.query`, {
        plan,
        manifests,
      } satisfies QueryDocument);
      const withdraw = async (): Promise<void> => {
        await this.inBackground(() => this.folder.remove([document.location]));
        await leave();
      };
      return { document, withdraw };
    } catch (error) {
      await leave();
      throw error;
    } finally {
      jobs.arena.release();
    }
  }

  /** Call it when no query is running. What it cannot remove, a later front end sweeps away. */
  async close(): Promise<void> {
    clearInterval(this.timer);
    await Promise.all(this.background);
    await this.inBackground(() => this.folder.clear());
  }

  private tableOf(version: Version): PublishedTable {
    const key = version instanceof ExternalTable ? `external ${version.definition.name}` : version.id;
    const table = this.published.get(key) ?? new PublishedTable(this.folder);
    this.published.set(key, table);
    return table;
  }

  /** Housekeeping that fails is done again later, and is no query's fault. */
  private inBackground(work: () => Promise<void>): Promise<void> {
    const running: Promise<void> = work()
      .catch(() => {})
      .finally(() => this.background.delete(running));
    this.background.add(running);
    return running;
  }

  private async maintain(): Promise<void> {
    if (!(await this.folder.isIntact())) this.published.clear();
    await this.folder.renew();
    await this.collect();
    if (performance.now() - this.sweptAt < SWEEP_EVERY_MS) return;
    this.sweptAt = performance.now();
    await this.folder.sweep();
  }

  private async collect(): Promise<void> {
    const { tables } = this.options;
    // The next version of a table shares most of its cells with the latest.
    const isWorthKeeping = (version: Version, { usedAt }: Edition, isLatest: boolean): boolean =>
      version instanceof ExternalTable
        ? isLatest && performance.now() - usedAt < KEEP_EXTERNAL_MS
        : tables.holds(version) ||
          (isLatest && [...tables.snapshot.versions.values()].some(({ id }) => id === version.id));
    for (const [key, table] of this.published) {
      await table.collect(isWorthKeeping);
      if (table.isEmpty && this.published.get(key) === table) this.published.delete(key);
    }
  }
}
