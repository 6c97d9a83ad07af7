import { Catalog, type FileTable, PlanisphereError } from '@planisphere/cascades';
import { Arena, checkSignal, type Runtime } from '@planisphere/runtime';
import { CellCache } from '../external/cell-cache.js';
import type { ExternalTables } from '../external/external-tables.js';
import type { TableReader } from '../external/table-reader.js';
import { JobRunner } from '../jobs/job-runner.js';
import { Draft, type StorageOptions } from './draft.js';
import { Leases } from './leases.js';
import { Snapshot } from './snapshot.js';
import type { TableVersion } from './table-version.js';
import { WriterQueue } from './writer-queue.js';

/** The external tables of one statement. */
export interface FileRequest {
  readonly tables: readonly FileTable[];
  /** Whether some rows may be read for better statistics. */
  readonly probes: boolean;
  readonly signal: AbortSignal | undefined;
  /** Is told of a table whose files have changed since an earlier statement. */
  readonly onChange: (table: string) => void;
}

/** The tables of a database. Readers hold a snapshot and never wait; a writer publishes the next with one swap. */
export class Store {
  private readonly leases: Leases;
  private readonly fileCache: CellCache;
  /** Loaded by the first statement that reads a file. */
  private external: ExternalTables | undefined;
  private readonly writers = new WriterQueue();
  private current: Snapshot;
  /** What a rollback returns to. */
  private beforeTransaction: Snapshot | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: StorageOptions,
  ) {
    this.fileCache = new CellCache(runtime.memory, options.fileCache ?? 0);
    this.leases = new Leases(runtime.memory);
    this.current = this.leases.acquire(new Snapshot(Catalog.empty, new Map(), options.partitions, options.sampleRows));
  }

  /** The current state. Its rows may be freed at the next write; `read` keeps them. */
  get snapshot(): Snapshot {
    return this.current;
  }

  /** The current schema with its statistics, which stay readable after the rows are gone. */
  catalog(): Catalog {
    const { catalog } = this.current;
    const statistics = new Map(catalog.tables().map(({ name }) => [name, catalog.statistics(name)]));
    return catalog.withStatistics(({ name }) => statistics.get(name));
  }

  /** The snapshot's rows stay in memory until `work` ends. */
  async read<Result>(work: (snapshot: Snapshot) => Result | Promise<Result>): Promise<Result> {
    const snapshot = this.leases.acquire(this.current);
    try {
      return await work(snapshot);
    } finally {
      this.leases.release(snapshot);
    }
  }

  /** Gives `work` the snapshot with the tables as their files now are. */
  async withFiles<Result>(
    snapshot: Snapshot,
    { tables, probes, signal, onChange }: FileRequest,
    work: (snapshot: Snapshot) => Result | Promise<Result>,
  ): Promise<Result> {
    const external = this.external ?? (await this.loadExternal());
    const jobs = new JobRunner(this.runtime, new Arena(this.runtime.memory), this.options.inlineWork, signal);
    const readers = new Map<string, TableReader>();
    try {
      for (const table of tables) readers.set(table.name, await external.open(table, jobs, onChange));
      if (probes) for (const reader of readers.values()) await reader.probe();
      return await work(snapshot.withExternal(readers));
    } finally {
      for (const reader of readers.values()) reader.close();
      jobs.arena.release();
    }
  }

  /** Whether any statement, running or to come, can still read this version. */
  holds(version: TableVersion): boolean {
    return this.leases.holds(version);
  }

  resizeFileCache(bytes: number): void {
    this.fileCache.resize(bytes);
  }

  /** Waits for earlier writers, and publishes the draft if `work` succeeds. Otherwise nothing changes. */
  write<Result>(work: (draft: Draft) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    return this.writers.run(async () => {
      const arena = new Arena(this.runtime.memory);
      try {
        const jobs = new JobRunner(this.runtime, arena, this.options.inlineWork, signal);
        const draft = new Draft(this.current, this.current, jobs, this.options);
        const result = await work(draft);
        checkSignal(signal);
        this.publish(draft.snapshot.withExternal(undefined), arena);
        return result;
      } finally {
        arena.release();
      }
    }, signal);
  }

  /** Starts or ends the one transaction that all of the store's writers share. */
  transact(action: 'begin' | 'commit' | 'rollback', signal?: AbortSignal): Promise<void> {
    return this.writers.run(async () => {
      const before = this.beforeTransaction;
      if (action === 'begin') {
        if (before) throw new PlanisphereError('INVALID_QUERY', 'a transaction is already in progress');
        this.beforeTransaction = this.leases.acquire(this.current);
        return;
      }
      if (!before) throw new PlanisphereError('INVALID_QUERY', 'no transaction is in progress');
      if (action === 'rollback') this.publish(before);
      this.beforeTransaction = undefined;
      this.leases.release(before);
    }, signal);
  }

  private async loadExternal(): Promise<ExternalTables> {
    const { ExternalTables } = await import('../external/external-tables.js');
    return (this.external ??= new ExternalTables(this.fileCache, this.options));
  }

  private publish(next: Snapshot, arena?: Arena): void {
    const previous = this.current;
    this.current = this.leases.acquire(next, arena);
    this.leases.release(previous);
  }
}
