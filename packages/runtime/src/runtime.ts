import type { Column, PlanNode } from '@planisphere/cascades';
import type { TableSource } from './cells/cell.js';
import type { RowBatch } from './cells/column-data.js';
import { copyBatches, copyOut } from './execution/copy-out.js';
import { Fragments } from './execution/fragments.js';
import { jobNamed } from './execution/jobs.js';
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
  inlineWork: number;
  private prepared = false;

  /** With a `host` it uses that one's threads and memory, and needs no closing. */
  constructor(options: RuntimeOptions, host?: Runtime) {
    this.memory = host?.memory ?? new MemoryPool(options.memoryLimit, options.reachableBytes);
    this.workers = host?.workers ?? new WorkerPool(options.threads, this.memory);
    this.inlineWork = options.inlineWork ?? DEFAULT_INLINE_WORK;
  }

  /** Gives `columns`, which are among the root's and may repeat, for every row. */
  async execute(root: PlanNode, columns: readonly Column[], options: ExecutionOptions): Promise<Execution> {
    const { memory, workers, inlineWork } = this;
    const { tables, signal, lane, partitions = 1, account = new MemoryAccount(memory) } = options;
    checkSignal(signal);
    const profile = options.profile ? { nodes: new Map(), code: options.profile === true ? [] : undefined } : undefined;
    const query = new Query({ memory, account, workers, lane, tables, inlineWork, signal, profile });
    try {
      const batches: RowBatch[] = [];
      for (const output of await new Fragments(query, partitions).run(root, columns))
        batches.push(...(await copyOut(query, output)));
      const { peakBytes } = account;
      return { batches, profile: profile && { nodes: profile.nodes, code: profile.code ?? [], peakBytes } };
    } finally {
      query.close();
    }
  }

  /** The rows of `execute`, in batches. The plan's last pipeline runs only as far as they are asked for. */
  async *stream(
    root: PlanNode,
    columns: readonly Column[],
    options: Omit<ExecutionOptions, 'profile'>,
  ): AsyncGenerator<RowBatch> {
    const { memory, workers, inlineWork } = this;
    const { tables, signal, lane, partitions = 1, account = new MemoryAccount(memory) } = options;
    checkSignal(signal);
    const query = new Query({ memory, account, workers, lane, tables, inlineWork, signal });
    try {
      for await (const output of new Fragments(query, partitions).stream(root, columns))
        yield* copyBatches(query, output);
    } finally {
      query.close();
    }
  }

  /** Once there is enough data that queries will need the threads, readies them in the background. */
  prepare(): void {
    if (this.prepared || this.memory.usedBytes < MIN_THREADED_BYTES) return;
    this.prepared = true;
    const tasks = Array(this.workers.size).fill(simdModule());
    // A thread that cannot start will fail the query that needs it, too.
    this.workers.run(jobNamed('adoptSimdModule'), tasks).catch(() => {});
  }

  /** Call it when no execution is running. */
  async close(): Promise<void> {
    await this.workers.close();
    this.memory.close();
    useHeap(undefined);
  }
}
