import type { Query } from '../execution/query.js';
import type { Arena } from '../memory/arena.js';
import { int32At } from '../memory/slabs.js';
import type { PipelineTask, TaskResult } from './program.js';

/** After this long the caller's thread leaves its place to a worker. */
const SHIFT_MS = 8;
/** With less work left, it is done before a worker has woken. */
const WORTH_SHARING_MS = 2;

/**
 * A pipeline that the caller's thread starts on, in the place of one worker. A short one is then over without a message
 * being sent, and the workers of a long one wake while it is already under way.
 */
export class SharedRun {
  private readonly nextMorsel: Int32Array;
  private readonly morselCount: number;
  private readonly runs: Promise<TaskResult[]>[] = [];
  private workers = 0;

  constructor(
    private readonly query: Query,
    private readonly task: PipelineTask,
    private readonly scratch: Arena,
  ) {
    this.nextMorsel = int32At(task.progress, 1);
    this.morselCount = task.morsels.starts.length - 1;
  }

  private get remaining(): number {
    return this.morselCount - Atomics.load(this.nextMorsel, 0);
  }

  /** Gives nothing if one morsel took this thread too long. The pipeline must then be run again. */
  async run(isLong: boolean): Promise<TaskResult[] | undefined> {
    const { query, task, scratch } = this;
    if (isLong) this.engage(query.threads - 1);
    let own: TaskResult[] | undefined;
    let isOver = true;
    try {
      own = query.tryInPlace('runPipelineTask', { ...task, goesOn: this.pace(() => (isOver = false)) }, scratch);
    } finally {
      if (!own) this.stop();
      else if (!isOver) this.engage(query.threads);
      // No task may outlive the memory that it works in.
      if (this.runs.length > 0) await Promise.allSettled(this.runs);
    }
    return own && (this.runs.length > 0 ? own.concat(...(await Promise.all(this.runs))) : own);
  }

  /** Is asked after each morsel. The first includes compiling, and says little of the rest. */
  private pace(onShiftEnd: () => void): () => boolean {
    const started = performance.now();
    let previous = Infinity;
    return () => {
      const now = performance.now();
      if ((now - previous) * this.remaining > WORTH_SHARING_MS) this.engage(this.query.threads - 1);
      previous = now;
      if (now - started < SHIFT_MS) return true;
      onShiftEnd();
      return false;
    };
  }

  /** Brings the number of workers up to this, or to that of the morsels that are left. */
  private engage(workers: number): void {
    const added = Math.min(workers - this.workers, this.remaining);
    if (added <= 0) return;
    this.workers += added;
    const run = this.query.runOnWorkers('runPipelineTask', Array<PipelineTask>(added).fill(this.task), this.scratch);
    run.catch(() => this.stop());
    this.runs.push(run);
  }

  private stop(): void {
    Atomics.store(this.nextMorsel, 0, this.morselCount);
  }
}
