import type { TableDefinition } from '@planisphere/cascades';
import {
  type Arena,
  type Cell,
  type ColumnFile,
  filedCell,
  filedColumn,
  type JobContext,
  NOT_LOADED,
  rowCountOf,
} from '@planisphere/runtime';
import type { JobRunner } from '../jobs/job-runner.js';
import { withOriginColumn } from '../tables/origins.js';
import type { Placement } from '../tables/placement.js';
import { cellBytes, type Partitions, type StoredCell } from '../tables/stored-cell.js';
import { CellPager } from './cell-pager.js';
import { writeCellFile } from './write-cell-file.js';

/** A cell with this many rows or bytes gets a file. Smaller ones are their table's delta, which the catalog holds. */
const [MIN_FILED_ROWS, MIN_FILED_BYTES] = [2048, 2 ** 18];
/** A delta with more values than this is flushed, however small its cells are. */
const MAX_DELTA_VALUES = 2 ** 20;

/** Where a durable database keeps its cells. */
export interface CellFolder {
  /** Names a new file, which is not collected until `arena` is released. */
  newPath(arena: Arena): string;
  /** Resolves once the files would outlast a loss of power. */
  sync(paths: readonly string[]): Promise<void>;
}

/** Decides what is large, and names the columns in a file. */
export type Layout = Pick<Placement, 'table' | 'cellRows'>;

async function writeCells(
  cells: readonly Cell[],
  table: TableDefinition,
  folder: CellFolder,
  jobs: JobRunner,
): Promise<ColumnFile[][]> {
  const names = withOriginColumn(table).columns.map(({ name }) => name);
  const tasks = cells.map((cell) => ({ cell, names, path: folder.newPath(jobs.arena) }));
  const files = await jobs.run(writeCellFile, tasks, rowCountOf(cells) * table.columns.length);
  await folder.sync(tasks.map(({ path }) => path));
  return files;
}

/**
 * In a durable database, swaps each large cell for one that lies in a file. The cells are fresh from a job of this
 * runner, and the cache takes their blocks over, so only the result may be used.
 */
export async function flushCells(
  cells: readonly Cell[],
  { table, cellRows }: Layout,
  jobs: JobRunner,
): Promise<readonly Cell[]> {
  if (!jobs.folder) return cells;
  const isLarge = (cell: Cell): boolean =>
    cell.rowCount >= Math.min(MIN_FILED_ROWS, cellRows / 2) || cellBytes({ cell }) >= MIN_FILED_BYTES;
  const large = cells.filter(isLarge);
  if (large.length === 0) return cells;
  const written = await writeCells(large, table, jobs.folder, jobs);
  return cells.map((cell) => {
    if (!large.includes(cell)) return cell;
    const files = written[large.indexOf(cell)];
    jobs.arena.keep(cell.block);
    CellPager.of(jobs.runtime.memory).adopt(cell, files);
    return filedCell(cell.rowCount, files, cell.userPartition);
  });
}

/** As `flushCells`. */
export async function flushPartitions(
  partitions: Partitions<Cell>,
  layout: Layout,
  jobs: JobRunner,
): Promise<Partitions<Cell>> {
  const flushed = [...(await flushCells(partitions.flat(), layout, jobs))];
  return partitions.map(({ length }) => flushed.splice(0, length));
}

/** Runs a job that makes cells. They are flushed as each task ends, so together they may exceed memory. */
export function makeCells<Task extends { readonly placement: Placement }>(
  job: (task: Task, context: JobContext) => Partitions<Cell> | Promise<Partitions<Cell>>,
  tasks: readonly Task[],
  work: number,
  runner: JobRunner,
  onTaskDone?: (index: number) => void,
): Promise<Partitions<Cell>[]> {
  return runner.each(tasks, async (task, jobs, index) => {
    const [made] = await jobs.run(job, [task], work);
    const flushed = await flushPartitions(made, task.placement, jobs);
    onTaskDone?.(index);
    return flushed;
  });
}

/** A cell of a table in a file of its own. Other versions of the table may still use its blocks. */
async function flushStored(
  stored: StoredCell,
  table: TableDefinition,
  folder: CellFolder,
  runner: JobRunner,
): Promise<StoredCell> {
  const [files] = await runner.withColumns([stored], undefined, ([{ cell }]) =>
    writeCells([cell], table, folder, runner),
  );
  return {
    ...stored,
    cell: { ...stored.cell, columns: files.map(filedColumn), block: NOT_LOADED },
    columnBlocks: undefined,
  };
}

/** Gives files to all of a durable table's cells that are in memory, once they have more than `maxValues` together. */
export async function flushDelta(
  partitions: Partitions,
  table: TableDefinition,
  runner: JobRunner,
  maxValues = MAX_DELTA_VALUES,
): Promise<Partitions> {
  const { folder } = runner;
  if (!folder) return partitions;
  const delta = partitions.flatMap((cells) => cells.filter(({ cell }) => cell.block !== NOT_LOADED));
  if (rowCountOf(delta.map(({ cell }) => cell)) * table.columns.length <= maxValues) return partitions;
  const flushed = await runner.each(delta, (stored, jobs) => flushStored(stored, table, folder, jobs));
  const replacements = new Map(delta.map((stored, index) => [stored, flushed[index]]));
  return partitions.map((cells) => cells.map((stored) => replacements.get(stored) ?? stored));
}
