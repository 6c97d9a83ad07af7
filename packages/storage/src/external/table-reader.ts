import {
  type DataType,
  type ErrorCode,
  PlanisphereError,
  type TableDefinition,
  type TableStatistics,
} from '@planisphere/cascades';
import { Arena, type HeldSplits, rowCountOf, type SplitTable, type StreamedSplits } from '@planisphere/runtime';
import { isRemote } from '../files/stores.js';
import { type JobRunner, STORAGE_JOBS } from '../jobs/job-runner.js';
import { type Analysis, analyze } from '../statistics/analysis.js';
import type { StorageOptions } from '../tables/draft.js';
import { emptyVersion } from '../tables/table-version.js';
import type { CachedCells, CellCache } from './cell-cache.js';
import type { ExternalTable, FileSplit } from './external-table.js';
import { fileStatistics, type Probe } from './file-statistics.js';
import { KnownTexts } from './known-texts.js';
import { loadSplit } from './read-split.js';
import { TableCells } from './table-cells.js';

/** A table up to this size is analyzed whole. Of a larger one, one split up to this size is. */
const [MAX_PROBED_ROWS, MAX_PROBED_BYTES] = [2 ** 20, 2 ** 24];
const MAX_ROWS_PROBED_WHOLE = 2 ** 18;
/** So much of a remote table is cached when it is first read. */
const MAX_REMOTE_BYTES_HELD_AT_ONCE = 2 ** 26;
const TEXT_EXPANSION = 3;

/** All that a database keeps of an external table until its files change. */
export interface TableState {
  readonly table: ExternalTable;
  readonly cells: TableCells;
  readonly texts: KnownTexts;
  statistics: TableStatistics;
  /** Null if it was tried, and cannot be had. */
  probe?: Probe | null;
}

export function newTableState(table: ExternalTable, cellRows: number): TableState {
  const [cells, texts] = [new TableCells(cellRows), new KnownTexts(table)];
  return { table, cells, texts, statistics: fileStatistics(table, undefined) };
}

const FAULTS_OF_ROWS: readonly ErrorCode[] = [
  'BAD_FILE',
  'UNSUPPORTED',
  'INVALID_VALUE',
  'OUT_OF_RANGE',
  'CONSTRAINT_VIOLATION',
];

/** Turns errors with these codes into undefined. */
function unlessCoded(...codes: readonly ErrorCode[]): (error: unknown) => undefined {
  return (error) => {
    if (error instanceof PlanisphereError && codes.includes(error.code)) return undefined;
    throw error;
  };
}

function decodedBytes({ rowCount, columns, stored }: FileSplit, position: number, type: DataType): number {
  const { bytes = stored.bytes / columns.length, min, max } = columns[position];
  if (type.kind === 'text' || type.kind === 'bytea') return 2 * rowCount + TEXT_EXPANSION * bytes;
  const isNarrow = type.kind !== 'double' && Math.max(-Number(min), Number(max)) < 2 ** 31;
  return rowCount * (isNarrow ? 4 : 8);
}

/** One statement's use of an external table. What it brings into the cache stays there until `close`. */
export class TableReader implements SplitTable<FileSplit> {
  readonly definition: TableDefinition;
  readonly partitions: ExternalTable['partitions'];
  readonly fileCount: number;
  readonly bytes: number;
  private readonly pinned = new Set<CachedCells>();

  constructor(
    private readonly state: TableState,
    private readonly cache: CellCache,
    private readonly jobs: JobRunner,
    private readonly settings: Pick<StorageOptions, 'cellRows' | 'sampleRows'>,
  ) {
    ({ definition: this.definition, partitions: this.partitions, bytes: this.bytes } = state.table);
    this.fileCount = state.table.files.length;
  }

  get table(): ExternalTable {
    return this.state.table;
  }

  get statistics(): TableStatistics {
    return this.state.statistics;
  }

  /** Only an analysis of the whole table has a fair sample of it. */
  get analysis(): Analysis | undefined {
    const { probe, table } = this.state;
    return probe?.splits.length === table.splits.length ? probe.analysis : undefined;
  }

  async open(splits: readonly FileSplit[], positions: readonly number[]): Promise<HeldSplits | StreamedSplits> {
    const pinnedBefore = new Set(this.pinned);
    this.pinCached(splits, positions);
    if (this.isWorthHolding(splits, positions)) {
      const held = await this.hold(splits, positions).catch(unlessCoded('OUT_OF_MEMORY'));
      if (held) return held;
    }
    this.unpin([...this.pinned].filter((column) => !pinnedBefore.has(column)));
    const { table, cells, texts } = this.state;
    return {
      kind: 'streamed',
      reader: { module: STORAGE_JOBS, export: 'readSplit' },
      tasks: splits.map((split) => table.taskFor(split, positions)),
      ...(await texts.of(splits, positions, this.jobs)),
      onRead: (index) => cells.noteStreamed(splits[index], positions),
    };
  }

  /**
   * Reads a few rows for the distinct counts and common values that footers lack. A partitioned table is left alone,
   * since a query may have no business in the folder that would be read.
   */
  async probe(): Promise<void> {
    const { state, settings } = this;
    const { table } = state;
    if (state.probe !== undefined || table.isPartitioned || table.splits.length === 0) return;
    const isSmall = table.rowCount <= MAX_ROWS_PROBED_WHOLE && table.bytes <= MAX_PROBED_BYTES;
    const splits = isSmall ? table.splits : [table.splits[(table.splits.length - 1) >> 1]];
    if (!isSmall && (splits[0].rowCount > MAX_PROBED_ROWS || splits[0].stored.bytes > MAX_PROBED_BYTES)) return;
    const positions = [...table.definition.columns.keys()];
    this.pinCached(splits, positions);
    // A fault in a column that the query does not read is no fault of the query.
    const held = await this.hold(splits, positions).catch(unlessCoded('OUT_OF_MEMORY', ...FAULTS_OF_ROWS));
    if (held) {
      const cells = held.cells.map((cell) => ({ ...cell, liveRows: cell.cell.rowCount }));
      const version = { ...emptyVersion(table.definition, 1), partitions: [cells], rowCount: rowCountOf(splits) };
      const analysis = await analyze(table.definition, version, isSmall ? settings.sampleRows : 0, this.jobs);
      state.statistics = fileStatistics(table, (state.probe = { splits, analysis }));
    } else state.probe = null;
    this.close();
  }

  close(): void {
    this.unpin([...this.pinned]);
  }

  private pin(column: CachedCells | undefined): void {
    if (!column || this.pinned.has(column)) return;
    this.pinned.add(column);
    this.cache.pin(column);
  }

  private pinCached(splits: readonly FileSplit[], positions: readonly number[]): void {
    for (const split of splits) for (const position of positions) this.pin(this.state.cells.column(split, position));
  }

  private unpin(columns: readonly CachedCells[]): void {
    for (const column of columns) this.pinned.delete(column);
    this.cache.unpin(columns);
  }

  /** Rows are cached when they are read a second time, so a single query, or one with a LIMIT, pays nothing for it. */
  private isWorthHolding(splits: readonly FileSplit[], positions: readonly number[]): boolean {
    const { cells } = this.state;
    let [missing, known, fresh] = [0, 0, 0];
    for (const split of splits) {
      for (const position of positions) {
        const bytes = decodedBytes(split, position, this.definition.columns[position].type);
        const isCached = cells.column(split, position) !== undefined;
        if (!isCached) missing += bytes;
        if (isCached || cells.wasStreamed(split, position)) known += bytes;
        else fresh += bytes;
      }
    }
    if (missing === 0 || this.jobs.isBrief(rowCountOf(splits) * positions.length)) return true;
    const isDearToFetch = isRemote(this.state.table.files[0].file.path) && missing <= MAX_REMOTE_BYTES_HELD_AT_ONCE;
    return (known >= fresh || isDearToFetch) && this.cache.hasRoomFor(missing);
  }

  private async hold(splits: readonly FileSplit[], positions: readonly number[]): Promise<HeldSplits> {
    const { table, cells } = this.state;
    const loads = splits
      .map((split) => ({
        split,
        missing: [...new Set(positions)].filter((position) => !cells.column(split, position)),
      }))
      .filter(({ missing }) => missing.length > 0);
    const tasks = loads.map(({ split, missing }) => ({
      task: table.taskFor(split, missing),
      cellRows: this.settings.cellRows,
    }));
    const work = tasks.reduce((sum, { task }) => sum + task.rowCount * task.columns.length, 0);
    const arena = new Arena(this.jobs.runtime.memory);
    try {
      const results = await this.jobs.into(arena).run(loadSplit, tasks, work);
      loads.forEach(({ split, missing }, index) => {
        missing.forEach((position, i) => {
          // Another statement may have loaded it meanwhile.
          const [other, loaded] = [cells.column(split, position), results[index].columns[i]];
          if (!other) for (const { block } of loaded.cells) arena.keep(block);
          this.pin(other ?? cells.add(split, position, loaded));
        });
      });
      const bytesRead = results.reduce((sum, { bytes }) => sum + bytes, 0);
      return { kind: 'held', cells: cells.cellsOf(splits), loaded: loads.map(({ split }) => split), bytesRead };
    } finally {
      arena.release();
    }
  }
}
