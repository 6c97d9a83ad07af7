import type { ColumnStatistics, DataType, TableDefinition, TableStatistics } from '@planisphere/cascades';
import { isFiled, type ColumnData } from '@planisphere/runtime';
import { CellPager } from '../cell-files/cell-pager.js';
import type { JobRunner } from '../jobs/job-runner.js';
import { cellBytes, isSorted, rangeOf, type StoredCell } from '../tables/stored-cell.js';
import type { TableVersion } from '../tables/table-version.js';
import {
  analyzeColumn,
  analyzeLoadedColumn,
  type ColumnAnalysis,
  type ColumnTask,
  MAX_TALLIED_ROWS,
} from './analyze-column.js';
import { toStatisticValue } from './distribution.js';
import { chooseSample, shuffledRows } from './sample.js';

/** A table is analyzed again once this share of it has changed, so a row is read a bounded number of times. */
const STALE_SHARE = 0.2;
const MAX_SAMPLE_BYTES = 32 * 2 ** 20;
/** A column with at least this many distinct values a row is taken to gain more as its table grows. */
const GROWING_DISTINCT_SHARE = 0.1;

/** Whole rows, spread evenly over a table, in random order. */
export interface Sample {
  readonly rowCount: number;
  column(position: number): ColumnData;
}

/** What one reading of a table found. */
export interface Analysis {
  readonly rowCount: number;
  /** The table's `changedRows` at the time. */
  readonly changedRows: number;
  readonly columns: readonly ColumnStatistics[];
  /** That of a durable table is read when first asked for, and by then may be gone. */
  readonly sample: () => Sample | undefined;
  /** How many rows were drawn, of which the sample keeps some. */
  readonly drawnRows: number;
}

/** An analysis of the same rows in the same order, whose values have changed only in the `stale` columns. */
export interface EarlierAnalysis {
  readonly analysis: Analysis;
  readonly stale: readonly number[];
}

export function isFresh(analysis: Analysis, changedRows: number): boolean {
  return changedRows - analysis.changedRows <= STALE_SHARE * analysis.rowCount;
}

/** What of a version's analysis outlasts an update in place of these columns, if only such updates have followed it. */
export function analysisAfterUpdate(
  { analysis, patched, changedRows }: TableVersion,
  assigned: readonly number[],
): EarlierAnalysis | undefined {
  if (analysis?.changedRows === changedRows) return { analysis, stale: assigned };
  if (!analysis || patched?.changedRows !== changedRows) return undefined;
  return { analysis, stale: [...new Set([...patched.columns, ...assigned])] };
}

function onlyColumn(stored: StoredCell, position: number): StoredCell {
  return { ...stored, cell: { ...stored.cell, columns: [stored.cell.columns[position]] } };
}

function rowsToDraw({ partitions, rowCount }: TableVersion, sampleRows: number): number {
  const bytes = partitions.flat().reduce((sum, stored) => sum + cellBytes(stored), 1);
  return Math.min(Math.max(sampleRows, MAX_TALLIED_ROWS), Math.ceil((rowCount * MAX_SAMPLE_BYTES) / bytes), rowCount);
}

function columnTasks(table: TableDefinition, version: TableVersion, sampleRows: number, drawn: number): ColumnTask[] {
  const cells = version.partitions.flat();
  const sampled = chooseSample(cells, drawn);
  const kept = shuffledRows(drawn).slice(0, sampleRows);
  return table.columns.map(({ type }, position) => ({
    cells: cells.map((stored) => onlyColumn(stored, position)),
    sampled,
    kept,
    type,
  }));
}

function combine(
  { rowCount, changedRows }: TableVersion,
  tasks: readonly ColumnTask[],
  columns: readonly ColumnAnalysis[],
): Analysis {
  const sample: Sample = { rowCount: tasks.at(0)?.kept.length ?? 0, column: (position) => columns[position].sample };
  return {
    rowCount,
    changedRows,
    drawnRows: tasks.at(0)?.sampled.reduce((sum, { length }) => sum + length, 0) ?? 0,
    columns: columns.map(({ statistics }) => statistics),
    sample: () => sample,
  };
}

/** A task reads from their files the cells that are not cached, and all of them if the cache is needed for that. */
function analyzeColumns(tasks: readonly ColumnTask[], runner: JobRunner): Promise<ColumnAnalysis[]> {
  const pager = CellPager.of(runner.runtime.memory);
  return runner.each(tasks, (task, jobs) =>
    jobs.withScratch(async (scratch) => {
      const cells = pager.hasRoomFor(task.cells, undefined)
        ? pager.holdCached(task.cells, undefined, scratch)
        : task.cells;
      return (await jobs.run(analyzeColumn, [{ ...task, cells }], Infinity))[0];
    }),
  );
}

/** Reads a table on the workers, a column to a task. */
export async function analyze(
  table: TableDefinition,
  version: TableVersion,
  sampleRows: number,
  jobs: JobRunner,
  earlier?: EarlierAnalysis,
): Promise<Analysis> {
  const tasks = columnTasks(table, version, sampleRows, earlier?.analysis.drawnRows ?? rowsToDraw(version, sampleRows));
  const sample = earlier?.analysis.sample();
  if (!earlier || sample?.rowCount !== tasks[0].kept.length)
    return combine(version, tasks, await analyzeColumns(tasks, jobs));
  const { analysis, stale } = earlier;
  const fresh = await analyzeColumns(
    stale.map((position) => tasks[position]),
    jobs,
  );
  const columns = analysis.columns.map(
    (statistics, position) => fresh[stale.indexOf(position)] ?? { statistics, sample: sample.column(position) },
  );
  return combine(version, tasks, columns);
}

function isInMemory({ partitions }: TableVersion): boolean {
  return partitions.every((cells) => cells.every(({ cell }) => !isFiled(cell)));
}

/** Whether the table can wait to be analyzed until a plan needs it. */
export function isAnalyzedInPlace(table: TableDefinition, version: TableVersion, jobs: JobRunner): boolean {
  return jobs.isBrief(version.rowCount * table.columns.length) && isInMemory(version);
}

function analyzeInPlace(table: TableDefinition, version: TableVersion, sampleRows: number): Analysis {
  const tasks = columnTasks(table, version, sampleRows, rowsToDraw(version, sampleRows));
  return combine(version, tasks, tasks.map(analyzeLoadedColumn));
}

/** An analysis of a column, with what the version's own cells tell exactly. */
function currentStatistics(
  version: TableVersion,
  analysis: Analysis,
  position: number,
  type: DataType,
): ColumnStatistics {
  const analyzed = analysis.columns[position];
  const { distinct = 0 } = analyzed;
  const growth = distinct > GROWING_DISTINCT_SHARE * analysis.rowCount ? version.rowCount / analysis.rowCount : 1;
  const ranges = version.partitions.map((cells) => rangeOf(cells, position));
  const [min, max] = [Math.min(...ranges.map(({ min }) => min)), Math.max(...ranges.map(({ max }) => max))];
  const hasRange = type.kind !== 'boolean' && Number.isFinite(min) && Number.isFinite(max);
  return {
    ...analyzed,
    ...(hasRange && { min: toStatisticValue(min, type), max: toStatisticValue(max, type) }),
    distinct: Math.min(version.rowCount, Math.round(distinct * growth)),
    sorted: version.rowCount > 0 && version.partitions.every((cells) => isSorted(cells, position)),
  };
}

const known = new WeakMap<TableVersion, TableStatistics>();

/** The same object for as long as the table's rows are the same. */
export function statisticsOf(table: TableDefinition, version: TableVersion, sampleRows: number): TableStatistics {
  let statistics = known.get(version);
  if (statistics) return statistics;
  if (!version.analysis && !isInMemory(version)) return { rows: version.rowCount };
  const analysis = (version.analysis ??= analyzeInPlace(table, version, sampleRows));
  const columns: Record<string, ColumnStatistics> = {};
  table.columns.forEach(({ name, type }, position) => {
    // Each takes a walk over the cells, and a plan asks for few of them.
    let current: ColumnStatistics | undefined;
    const get = (): ColumnStatistics => (current ??= currentStatistics(version, analysis, position, type));
    Object.defineProperty(columns, name, { enumerable: true, get });
  });
  statistics = { rows: version.rowCount, columns };
  known.set(version, statistics);
  return statistics;
}
