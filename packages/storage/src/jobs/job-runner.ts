import { setMaxListeners } from 'node:events';
import { PlanisphereError } from '@planisphere/cascades';
import {
  Arena,
  checkSignal,
  isFiled,
  type Job,
  type JobContext,
  type Runtime,
  type TableCell,
} from '@planisphere/runtime';
import { CellPager, type Positions } from '../cell-files/cell-pager.js';
import type { CellFolder } from '../cell-files/flush.js';
import { loadColumns } from '../cell-files/read-cell-file.js';

const IN_PLACE_PAGE_BYTES = 4096;
/** About what one step of `each` holds: a cell or two, as read and as written. */
const STEP_BYTES = 32 * 2 ** 20;
export const STORAGE_JOBS = new URL('./storage.worker.js', import.meta.url);

type StorageJob<Argument, Result> = (argument: Argument, context: JobContext) => Result | Promise<Result>;

let exportNames: Map<unknown, string> | undefined;

/** The list of jobs brings in every reader and writer of files, so it waits until a job goes to the workers. */
async function exportOf(job: { readonly name: string }): Promise<Job> {
  // The first query of a durable database waits for this one, so it has a small module of its own.
  if (job === loadColumns)
    return { module: new URL('./load-columns.worker.js', import.meta.url), export: 'loadColumns' };
  exportNames ??= new Map(Object.entries(await import('./jobs.js')).map(([name, listed]) => [listed, name]));
  const name = exportNames.get(job);
  if (name === undefined) throw new PlanisphereError('INTERNAL', `${job.name} is not among the storage jobs`);
  return { module: STORAGE_JOBS, export: name };
}

/** Runs the jobs of one write. The blocks that they allocate belong to its arena. */
export class JobRunner {
  constructor(
    readonly runtime: Pick<Runtime, 'memory' | 'workers'>,
    readonly arena: Arena,
    private readonly inlineWork: number,
    private readonly signal: AbortSignal | undefined,
    /** Where large cells go. A database in memory has none. */
    readonly folder?: CellFolder,
    private readonly lane?: string,
  ) {}

  /** A runner like this one, whose jobs allocate from another arena. */
  into(arena: Arena): JobRunner {
    return new JobRunner(this.runtime, arena, this.inlineWork, this.signal, this.folder, this.lane);
  }

  checkCancelled(): void {
    checkSignal(this.signal);
  }

  /** Lends an arena until `work` ends. */
  async withScratch<Result>(work: (scratch: Arena) => Promise<Result>): Promise<Result> {
    const scratch = new Arena(this.runtime.memory);
    try {
      return await work(scratch);
    } finally {
      scratch.release();
    }
  }

  /** Gives `work` copies of the cells with some columns in memory, or all. The copies must not outlast it. */
  withColumns<Stored extends TableCell, Result>(
    cells: readonly Stored[],
    positions: Positions,
    work: (loaded: readonly Stored[]) => Result | Promise<Result>,
  ): Promise<Result> {
    return this.withScratch(async (scratch) => work(await this.hold(cells, positions, scratch)));
  }

  /** As `withColumns`, until `arena` is released. */
  async hold<Stored extends TableCell>(
    cells: readonly Stored[],
    positions: Positions,
    arena: Arena,
  ): Promise<readonly Stored[]> {
    if (!cells.some(({ cell }) => isFiled(cell, positions))) return cells;
    return CellPager.of(this.runtime.memory).hold(cells, positions, arena, this);
  }

  /**
   * Takes each item through `step`, as many at once as keep the threads busy and no more, so that all of them together
   * may exceed memory. The first failure cancels the steps' runner.
   */
  async each<Item, Result>(
    items: readonly Item[],
    step: (item: Item, jobs: JobRunner, index: number) => Promise<Result>,
  ): Promise<Result[]> {
    if (items.length <= 1) return items.length === 0 ? [] : [await step(items[0], this, 0)];
    const { memory, workers } = this.runtime;
    const [results, errors, failure] = [new Array<Result>(), new Array<unknown>(), new AbortController()];
    const signal = this.signal ? AbortSignal.any([this.signal, failure.signal]) : failure.signal;
    setMaxListeners(0, signal);
    const jobs = new JobRunner(this.runtime, this.arena, this.inlineWork, signal, this.folder, this.lane);
    const waiting = items.entries();
    const takeItems = async (): Promise<void> => {
      for (const [index, item] of waiting) if (errors.length === 0) results[index] = await step(item, jobs, index);
    };
    const fail = (error: unknown): void => {
      errors.push(error);
      failure.abort();
    };
    const length = Math.min(2 * workers.size, Math.ceil(memory.limit / STEP_BYTES));
    await Promise.all(Array.from({ length }, () => takeItems().catch(fail)));
    if (errors.length > 0) throw errors[0];
    return results;
  }

  /** Whether work on this many values is brief enough for the caller's thread. */
  isBrief(work: number): boolean {
    return work <= this.inlineWork;
  }

  /** Runs one of `jobs.ts` on each argument: in place if all the work is brief, and otherwise on the workers. */
  run<Argument, Result>(
    job: StorageJob<Argument, Result>,
    taskArguments: readonly Argument[],
    work: number,
    onTaskDone?: (index: number) => void,
  ): Promise<Result[]> {
    const { arena, signal, lane } = this;
    return this.withScratch(async (scratch) => {
      if (this.isBrief(work)) return this.runInPlace(job, taskArguments, scratch, onTaskDone);
      const options = { arena, scratch, signal, lane, onTaskDone };
      return this.runtime.workers.run<Result>(await exportOf(job), taskArguments, options);
    });
  }

  private async runInPlace<Argument, Result>(
    job: StorageJob<Argument, Result>,
    taskArguments: readonly Argument[],
    scratch: Arena,
    onTaskDone: ((index: number) => void) | undefined,
  ): Promise<Result[]> {
    const context: JobContext = {
      allocate: (bytes) => this.arena.allocate(bytes),
      scratch,
      scratchPageBytes: IN_PLACE_PAGE_BYTES,
      checkCancelled: () => checkSignal(this.signal),
    };
    const results: Result[] = [];
    for (const argument of taskArguments) {
      results.push(await job(argument, context));
      onTaskDone?.(results.length - 1);
    }
    return results;
  }
}
