import type { BoundCopy, SchemaChange, TableDefinition } from '@planisphere/cascades';
import { type Cell, type Job, type RowBatch, rowCountOf } from '@planisphere/runtime';
import { flushDelta, makeCells } from '../cell-files/flush.js';
import { checkChange, checkNewConstraints } from '../constraints/check-change.js';
import type { JobRunner } from '../jobs/job-runner.js';
import {
  analysisAfterUpdate,
  analyze,
  type EarlierAnalysis,
  isAnalyzedInPlace,
  isFresh,
} from '../statistics/analysis.js';
import { compact } from './compaction.js';
import { deleteRows } from './deletion.js';
import { numberRows, type NumberSource } from './identities.js';
import { loadFromJob } from './load-job.js';
import { placeRows } from './place-rows.js';
import { joinPartitions, type Placement } from './placement.js';
import type { Snapshot } from './snapshot.js';
import { liveRowCount, type Partitions, type StoredCell } from './stored-cell.js';
import { emptyVersion, keepUnchanged, RowIds, type TableVersion } from './table-version.js';
import { type Update, updateRows } from './update.js';

/** How a store lays out its tables. */
export interface StorageOptions {
  /** Of a new database. */
  readonly partitions: number;
  /** The most rows in a cell. */
  readonly cellRows: number;
  /** Work on up to this many values runs on the caller's thread. */
  readonly inlineWork: number;
  /** The most rows in a table's sample. */
  readonly sampleRows: number;
  /** The most bytes of decoded cells of files that are kept between statements. None by default. */
  readonly fileCache?: number;
}

interface RowChange extends Partial<Pick<Update, 'replaced' | 'replacedRows'>> {
  readonly added?: Partitions<Cell>;
  /** Batches whose first column has the ids of the rows to remove. */
  readonly removed?: readonly RowBatch[];
  /** In an update, the columns in which an added row may differ from the removed one. */
  readonly assigned?: readonly number[];
  readonly identities?: TableVersion['identities'];
}

/** What a draft needs of its transaction. */
export interface DraftOwner {
  /** The committed state that it started from. */
  readonly base: Snapshot;
  readonly claimNumbers: NumberSource;
}

/** The state that a write is building. Each method checks every constraint, and gives the number of rows changed. */
export class Draft {
  constructor(
    public snapshot: Snapshot,
    private readonly owner: DraftOwner,
    readonly jobs: JobRunner,
    private readonly options: StorageOptions,
  ) {}

  async changeSchema({ catalog, created, altered }: SchemaChange): Promise<void> {
    const before = this.snapshot.catalog;
    this.snapshot = this.snapshot.with(this.emptied(created.filter(({ files }) => !files)), catalog);
    for (const table of altered) await checkNewConstraints(table, before.table(table.name), this.snapshot, this.jobs);
  }

  truncate(tables: readonly TableDefinition[]): void {
    this.snapshot = this.snapshot.with(
      tables.map(({ name }) => {
        const version = this.snapshot.version(name);
        const [partitions, changedRows] = [version.partitions.map(() => []), version.changedRows + version.rowCount];
        return [name, { ...version, partitions, rowCount: 0, changedRows, analysis: undefined }];
      }),
    );
  }

  /** Gathers a table's statistics now, however fresh they are. */
  async analyze(table: TableDefinition): Promise<void> {
    await this.setVersion(table, { ...this.snapshot.version(table.name), analysis: undefined });
  }

  /** The columns at the `numbered` positions take their next numbers. */
  insert(table: TableDefinition, rows: readonly RowBatch[], numbered: readonly number[] = []): Promise<number> {
    return this.insertGroups(table, [rows], numbered);
  }

  /** As `insert`, for rows that come a group at a time. Each is stored as cells before the next is asked for. */
  async insertGroups(
    table: TableDefinition,
    groups: Iterable<readonly RowBatch[]> | AsyncIterable<readonly RowBatch[]>,
    numbered: readonly number[] = [],
  ): Promise<number> {
    const version = this.snapshot.version(table.name);
    let { identities, changedRows: turn } = version;
    const parts: Partitions<Cell>[] = [];
    for await (const rows of groups) {
      const next = numberRows(table, { ...version, identities }, rows, numbered, this.owner.claimNumbers);
      parts.push(await placeRows(next.batches, this.placementOf(table), turn, this.jobs));
      [identities, turn] = [next.identities, turn + rowCountOf(rows)];
    }
    return this.change(table, { added: joinPartitions(parts), identities });
  }

  /** The batches have each row's id, and then its values for the assigned columns. */
  async update(table: TableDefinition, assigned: readonly number[], batches: readonly RowBatch[]): Promise<number> {
    const version = this.snapshot.version(table.name);
    const [placement, committedIds] = [this.placementOf(table), this.committedIds(table)];
    const update = await updateRows(version, placement, assigned, batches, committedIds, this.jobs);
    return this.change(table, { ...update, assigned });
  }

  /** The batches have each row's id. */
  delete(table: TableDefinition, batches: readonly RowBatch[]): Promise<number> {
    return this.change(table, { removed: batches });
  }

  /** Adds the batches that a job gives for each task, in the order of the tasks. */
  async load(
    table: TableDefinition,
    job: Job,
    tasks: readonly unknown[],
    onTaskDone?: (index: number) => void,
  ): Promise<number> {
    const source = { module: job.module.href, export: job.export, placement: this.placementOf(table) };
    const loads = tasks.map((task, turn) => ({ ...source, task, turn }));
    return this.change(table, {
      added: joinPartitions(await makeCells(loadFromJob, loads, Infinity, this.jobs, onTaskDone)),
    });
  }

  async copy(statement: BoundCopy): Promise<number> {
    const { CsvLoad } = await import('../csv/csv-load.js');
    const load = new CsvLoad(statement, this.placementOf(statement.table), this.jobs);
    const added = await load.read();
    try {
      return await this.change(statement.table, { added });
    } catch (error) {
      throw await load.locate(error);
    }
  }

  private emptied(tables: readonly TableDefinition[]): [string, TableVersion][] {
    return tables.map((table) => [table.name, emptyVersion(table, this.snapshot.partitions)]);
  }

  /** Row ids from this one on are the transaction's own. */
  private committedIds({ name }: TableDefinition): number {
    const committed = this.owner.base.versions.get(name);
    return committed?.id === this.snapshot.version(name).id ? committed.nextRowId : 0;
  }

  private placementOf(table: TableDefinition): Placement {
    const { partitions } = this.snapshot.version(table.name);
    return { table, partitions: partitions.length, cellRows: this.options.cellRows };
  }

  private async change(table: TableDefinition, change: RowChange): Promise<number> {
    const before = this.snapshot.version(table.name);
    const ids = new RowIds(before.nextRowId);
    const { replaced, replacedRows = 0 } = change;
    const deletion = deleteRows(before.partitions, change.removed ?? [], this.jobs.arena);
    const { removed } = deletion;
    const replace = (stored: StoredCell): StoredCell => {
      const patched = replaced?.get(stored);
      return patched ? ids.move(patched) : stored;
    };
    const kept = deletion.kept.map((cells) => cells.map(replace));
    const added = kept.map((_, partition) => change.added?.[partition]?.map(ids.store) ?? []);
    const [addedRows, removedRows] = [liveRowCount(added.flat()), liveRowCount(removed)];
    if (addedRows + removedRows + replacedRows === 0) return 0;

    const after = kept.map((cells, partition) => cells.concat(added[partition]));
    await checkChange(
      { table, after, added: added.flat(), removed, assigned: change.assigned },
      this.snapshot,
      this.jobs,
    );
    const compacted = await compact(after, this.placementOf(table), this.committedIds(table), this.jobs, ids.store);
    const partitions = keepUnchanged(before.partitions, await flushDelta(compacted, table, this.jobs));
    const rowCount = before.rowCount + addedRows - removedRows;
    const changedRows = before.changedRows + addedRows + removedRows + replacedRows;
    const analysis = before.analysis && isFresh(before.analysis, changedRows) ? before.analysis : undefined;
    const { identities = before.identities } = change;
    const earlier = addedRows === 0 && change.assigned ? analysisAfterUpdate(before, change.assigned) : undefined;
    const patched = earlier && { changedRows, columns: earlier.stale };
    await this.setVersion(
      table,
      { ...before, partitions, rowCount, nextRowId: ids.next, identities, changedRows, analysis, patched },
      earlier,
    );
    return Math.max(addedRows, removedRows) + replacedRows;
  }

  /** A table that is too large to analyze while a query is planned is analyzed here. */
  private async setVersion(table: TableDefinition, version: TableVersion, earlier?: EarlierAnalysis): Promise<void> {
    if (!version.analysis && !isAnalyzedInPlace(table, version, this.jobs)) {
      version.analysis = await analyze(table, version, this.options.sampleRows, this.jobs, earlier);
    }
    this.snapshot = this.snapshot.with([[table.name, version]]);
  }
}
