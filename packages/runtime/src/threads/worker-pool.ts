import { PlanisphereError } from '@planisphere/cascades';
import type { Allocator } from '../memory/arena.js';
import type { MemoryPool } from '../memory/memory-pool.js';
import { cancellation, checkSignal } from './cancellation.js';
import type { Job, TaskMessage } from './job.js';
import { type Task, Thread } from './thread.js';

export interface RunOptions {
  /** Gives the blocks that the tasks allocate. */
  readonly arena?: Allocator;
  /** Gives their scratch blocks. It is `arena` by default. */
  readonly scratch?: Allocator;
  /** The size of a first scratch block that each task is given at once. */
  readonly grantBytes?: number;
  readonly signal?: AbortSignal;
  /** Lanes get equal shares of the threads. Runs without one are a lane together. */
  readonly lane?: string | undefined;
  /** Called as each task succeeds, with its position among the arguments. */
  readonly onTaskDone?: (index: number) => void;
}

/**
 * Runs jobs on up to `size` threads, which start when they are first needed. A task keeps its thread until it ends, so
 * a lane that finds them all taken by other lanes gets one more.
 */
export class WorkerPool {
  private threads: Thread[] = [];
  /** The waiting tasks of each run. Runs take turns, so that a long load does not hold up a query. */
  private waiting: Task[][] = [];
  private closed = false;

  constructor(
    public size: number,
    private readonly memory: MemoryPool,
  ) {}

  get isIdle(): boolean {
    return this.threads.every((thread) => thread.idle);
  }

  /**
   * Runs the job once for each argument, in order, and gives the results. The first failure cancels the other tasks.
   * It settles only when no task is running, so the caller may then release their memory.
   */
  async run<Result>(job: Job, taskArguments: readonly unknown[], options: RunOptions = {}): Promise<Result[]> {
    const { signal } = options;
    checkSignal(signal);
    if (this.closed) throw closedError();
    const results: unknown[] = [];
    const errors: unknown[] = [];
    const stop = (error: unknown): void => {
      if (errors.push(error) > 1) return;
      for (const thread of this.threads) if (thread.task && tasks.includes(thread.task)) thread.cancel();
      for (const task of queue.splice(0)) task.fail(error);
    };
    const endings: Promise<void>[] = [];
    const tasks = taskArguments.map((argument, index): Task => {
      let end: () => void;
      endings.push(new Promise((resolve) => (end = resolve)));
      return {
        message: { module: job.module.href, export: job.export, argument, granted: grant(options) },
        lane: options.lane,
        allocate: (bytes, scratch) => {
          try {
            return allocatorOf(options, scratch).allocate(bytes);
          } catch (error) {
            stop(error);
            return 0;
          }
        },
        succeed: (result) => {
          results[index] = result;
          end();
          options.onTaskDone?.(index);
        },
        fail: (error) => {
          stop(error);
          end();
        },
      };
    });
    const queue = [...tasks];
    const abort = (): void => signal && stop(cancellation(signal));
    signal?.addEventListener('abort', abort);
    this.waiting.push(queue);
    this.dispatch();
    await Promise.all(endings);
    signal?.removeEventListener('abort', abort);
    if (errors.length > 0) throw errors[0];
    return results as Result[];
  }

  async close(): Promise<void> {
    this.closed = true;
    for (const task of this.waiting.splice(0).flatMap((queue) => queue.splice(0))) task.fail(closedError());
    await Promise.all(this.threads.map((thread) => thread.end()));
  }

  private dispatch(): void {
    for (let next = this.nextRun(); next >= 0; next = this.nextRun()) {
      const [queue] = this.waiting.splice(next, 1);
      const task = queue.shift();
      if (queue.length > 0) this.waiting.push(queue);
      try {
        if (task) (this.threads.find((thread) => thread.idle) ?? this.addThread()).start(task);
      } catch (error) {
        task?.fail(error);
      }
    }
  }

  /** The position of the first run in the lane that has the fewest threads, or -1 if none may start. */
  private nextRun(): number {
    this.waiting = this.waiting.filter((queue) => queue.length > 0);
    const busy = this.threads.filter((thread) => !thread.idle);
    const shares = this.waiting.map(([{ lane }]) => busy.filter(({ task }) => task?.lane === lane).length);
    const fewest = shares.reduce((least, share) => Math.min(least, share), Infinity);
    return busy.length < this.size || fewest === 0 ? shares.indexOf(fewest) : -1;
  }

  private addThread(): Thread {
    const remove = (): void => void (this.threads = this.threads.filter((other) => other !== thread));
    const thread: Thread = new Thread(this.memory, () => this.dispatch(), remove);
    this.threads.push(thread);
    return thread;
  }
}

function allocatorOf({ arena, scratch = arena }: RunOptions, wantsScratch: boolean): Allocator {
  const allocator = wantsScratch ? scratch : arena;
  if (!allocator) throw new PlanisphereError('INTERNAL', 'A job that allocates memory needs an arena');
  return allocator;
}

function grant(options: RunOptions): TaskMessage['granted'] {
  const bytes = options.grantBytes;
  return bytes ? { address: allocatorOf(options, true).allocate(bytes), bytes } : undefined;
}

function closedError(): PlanisphereError {
  return new PlanisphereError('CLOSED', 'The database is closed');
}
