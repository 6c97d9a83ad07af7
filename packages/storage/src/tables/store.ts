import type { FileTable } from '@planisphere/cascades';
import { Arena, type Runtime } from '@planisphere/runtime';
import { CellCache } from '../external/cell-cache.js';
import type { ExternalTables } from '../external/external-tables.js';
import type { TableReader } from '../external/table-reader.js';
import { JobRunner } from '../jobs/job-runner.js';
import { Redistributions } from '../redistribution/redistributions.js';
import { autocommit } from '../transactions/autocommit.js';
import { Ledger, type WorkOptions } from '../transactions/ledger.js';
import type { Persistence } from '../transactions/persistence.js';
import { Transaction } from '../transactions/transaction.js';
import type { Draft, StorageOptions } from './draft.js';
import type { Snapshot } from './snapshot.js';
import type { TableVersion } from './table-version.js';

/** The external tables of one statement. */
export interface FileRequest {
  readonly tables: readonly FileTable[];
  /** Whether some rows may be read for better statistics. */
  readonly probes: boolean;
  readonly signal: AbortSignal | undefined;
  /** Is told of a table whose files have changed since an earlier statement. */
  readonly onChange: (table: string) => void;
}

/** The tables of a database. Readers hold a snapshot and never wait; a commit publishes the next with one swap. */
export class Store {
  readonly redistributions: Redistributions;
  private readonly ledger: Ledger;
  private readonly fileCache: CellCache;
  /** Loaded by the first statement that reads a file. */
  private external: ExternalTables | undefined;

  constructor(
    private readonly runtime: Runtime,
    private readonly options: StorageOptions,
    private readonly persistence?: Persistence,
  ) {
    this.fileCache = new CellCache(runtime.memory, options.fileCache ?? 0);
    this.ledger = new Ledger(runtime, options, persistence);
    this.redistributions = new Redistributions(this.ledger);
  }

  /** The newest committed state. Its rows may be freed at the next write; `read` keeps them. */
  get snapshot(): Snapshot {
    return this.ledger.newest();
  }

  /** Of a durable store: tells this opening of the database from the others. */
  get sessionId(): string | undefined {
    return this.persistence?.sessionId;
  }

  /** The snapshot's rows stay in memory until `work` ends. */
  async read<Result>(
    work: (snapshot: Snapshot) => Result | Promise<Result>,
    snapshot = this.snapshot,
  ): Promise<Result> {
    this.ledger.leases.acquire(snapshot);
    try {
      return await work(snapshot);
    } finally {
      this.ledger.leases.release(snapshot);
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
      for (const table of tables)
        readers.set(table.name, await external.open(table, snapshot.partitions, jobs, onChange));
      if (probes) for (const reader of readers.values()) await reader.probe();
      return await work(snapshot.withExternal(readers));
    } finally {
      for (const reader of readers.values()) reader.close();
      jobs.arena.release();
    }
  }

  /** Whether any statement, running or to come, can still read this version. */
  holds(version: TableVersion): boolean {
    return this.ledger.leases.holds(version);
  }

  resizeFileCache(bytes: number): void {
    this.fileCache.resize(bytes);
  }

  /** The caller must end it. */
  begin(): Transaction {
    return new Transaction(this.ledger);
  }

  /** Commits the draft if `work` succeeds. It may call `work` again, and never fails with a conflict. */
  write<Result>(work: (draft: Draft) => Promise<Result>, options: WorkOptions = {}): Promise<Result> {
    return autocommit(this.ledger, work, options);
  }

  /** Call it when nothing is running. */
  async close(): Promise<void> {
    await this.persistence?.close();
  }

  private async loadExternal(): Promise<ExternalTables> {
    const { ExternalTables } = await import('../external/external-tables.js');
    return (this.external ??= new ExternalTables(this.fileCache, this.options));
  }
}
