import { PlanisphereError } from '@planisphere/cascades';
import { Arena, checkSignal, type JobContext, type Runtime } from '@planisphere/runtime';

const IN_PLACE_PAGE_BYTES = 4096;
export const STORAGE_JOBS = new URL('./storage.worker.js', import.meta.url);

type StorageJob<Argument, Result> = (argument: Argument, context: JobContext) => Result | Promise<Result>;

let exportNames: Map<unknown, string> | undefined;

/** The list of jobs brings in every reader and writer of files, so it waits until a job goes to the workers. */
async function exportNameOf(job: { readonly name: string }): Promise<string> {
  exportNames ??= new Map(Object.entries(await import('./jobs.js')).map(([name, listed]) => [listed, name]));
  const name = exportNames.get(job);
  if (name === undefined) throw new PlanisphereError('INTERNAL', `${job.name} is not among the storage jobs`);
  return name;
}

/** Runs the jobs of one write. The blocks that they allocate belong to its arena. */
export class JobRunner {
  constructor(
    readonly runtime: Runtime,
    readonly arena: Arena,
    private readonly inlineWork: number,
    private readonly signal: AbortSignal | undefined,
  ) {}

  /** A runner like this one, whose jobs allocate from another arena. */
  into(arena: Arena): JobRunner {
    return new JobRunner(this.runtime, arena, this.inlineWork, this.signal);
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
    const { arena, signal } = this;
    return this.withScratch(async (scratch) => {
      if (this.isBrief(work)) return this.runInPlace(job, taskArguments, scratch, onTaskDone);
      const name = await exportNameOf(job);
      const options = { arena, scratch, signal, onTaskDone };
      return this.runtime.workers.run<Result>({ module: STORAGE_JOBS, export: name }, taskArguments, options);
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
