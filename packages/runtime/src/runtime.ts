import type { Column, PlanNode } from '@planisphere/cascades';
import type { TableSource } from './cells/cell.js';
import type { RowBatch } from './cells/column-data.js';
import type { TaskFiles } from './disk/disk-task.js';
import { cutPlan, type Fragment } from './execution/fragments.js';
import { jobNamed } from './execution/jobs.js';
import { MemoryRun } from './execution/memory-run.js';
import type { Profile } from './execution/profile.js';
import { Query } from './execution/query.js';
import { MemoryAccount } from './memory/memory-account.js';
import { MemoryPool } from './memory/memory-pool.js';
import { useHeap } from './simd/heap.js';
import { simdModule } from './simd/simd.js';
import { checkSignal } from './threads/cancellation.js';
import { WorkerPool } from './threads/worker-pool.js';

const DEFAULT_INLINE_WORK = 65_536;
const MIN_THREADED_BYTES = 2 ** 20;

export interface RuntimeOptions {
  readonly threads: number;
  /** In bytes. */
  readonly memoryLimit: number;
  /** Steps of fewer than this many rows run on the caller's thread. 0 sends all to the workers. */
  readonly inlineWork?: number;
  /** How much memory WebAssembly kernels read in place. They work on copies of the rest. */
  readonly reachableBytes?: number;
}

export interface ExecutionOptions {
  readonly tables: TableSource;
  readonly partitions?: number;
  readonly signal?: AbortSignal;
  /** Is charged for what it allocates. Executions may share one. By default it has its own. */
  readonly account?: MemoryAccount | undefined;
  /** The lane in which its work waits for the threads. */
  readonly lane?: string | undefined;
  /** Asks for `Execution.profile`. With `counts` it has no code, and costs next to nothing. */
  readonly profile?: boolean | 'counts';
}

export interface Execution {
  /** In order, and copied out of shared memory. */
  readonly batches: readonly RowBatch[];
  readonly profile?: Profile;
}

/** Runs physical plans on its own threads and memory. */
export class Runtime {
  readonly memory: MemoryPool;
  readonly workers: WorkerPool;
  /** For long work beside queries, which so neither wait for its tasks nor for a thread to start in their place. */
  readonly background: WorkerPool;
  inlineWork: number;
  private prepared = false;

  /** With a `host` it uses that one's threads and memory, and needs no closing. */
  constructor(options: RuntimeOptions, host?: Runtime) {
    this.memory = host?.memory ?? new MemoryPool(options.memoryLimit, options.reachableBytes);
    this.workers = host?.workers ?? new WorkerPool(options.threads, this.memory);
    this.background = host?.background ?? new WorkerPool(Math.ceil(options.threads / 2), this.memory);
    this.inlineWork = options.inlineWork ?? DEFAULT_INLINE_WORK;
  }

  /** Runs all of a plan's tasks in order. Gives `columns`, which are among the root's and may repeat, for every row. */
  async execute(root: PlanNode, columns: readonly Column[], options: ExecutionOptions): Promise<Execution> {
    const fragments = cutPlan(root, columns, options.partitions ?? 1);
    const run = this.runInMemory(fragments, options);
    try {
      const batches: RowBatch[] = [];
      for (const [position, { tasks, feeds }] of fragments.entries()) {
        for (let partition = 0; partition < tasks; partition++) {
          await run.run(position, partition);
          if (!feeds) batches.push(...(await run.rows(position, partition)));
        }
      }
      return { batches, profile: run.profile };
    } finally {
      run.close();
    }
  }

  /** For a caller that decides when each task runs. It must close the run. */
  runInMemory(fragments: readonly Fragment[], options: ExecutionOptions): MemoryRun {
    return new MemoryRun(this.newQuery(options), fragments);
  }

  /** Runs one task from files to files, and gives the sizes of those that it wrote. It keeps no memory. */
  async runOnDisk(
    fragment: Fragment,
    partition: number,
    options: ExecutionOptions & TaskFiles,
  ): Promise<{ sizes: number[]; profile: Profile | undefined }> {
    const { DiskTask } = await import('./disk/disk-task.js');
    const query = this.newQuery(options);
    try {
      return { sizes: await new DiskTask(query, options).run(fragment, partition), profile: query.profile };
    } finally {
      query.close();
    }
  }

  /** Once there is enough data that queries will need the threads, readies them in the background. */
  prepare(dataBytes = this.memory.usedBytes): void {
    if (this.prepared || dataBytes < MIN_THREADED_BYTES) return;
    this.prepared = true;
    const tasks = Array(this.workers.size).fill(simdModule());
    // A thread that cannot start will fail the query that needs it, too.
    this.workers.run(jobNamed('adoptSimdModule'), tasks).catch(() => {});
  }

  /** Call it when no execution is running. */
  async close(): Promise<void> {
    await Promise.all([this.workers.close(), this.background.close()]);
    this.memory.close();
    useHeap(undefined);
  }

  private newQuery({ tables, signal, lane, profile, partitions = 1, account }: ExecutionOptions): Query {
    checkSignal(signal);
    const { memory, workers, inlineWork } = this;
    account ??= new MemoryAccount(memory);
    return new Query({ memory, account, workers, lane, tables, partitions, inlineWork, signal, profile });
  }
}
