import type { Column, DataType, PlanNode } from '@planisphere/cascades';
import { PlanisphereError } from '@planisphere/cascades';
import type { TableSource } from './cells/cell.js';
import type { RowBatch } from './cells/column-data.js';
import { MemoryPool } from './memory/memory-pool.js';
import { WorkerPool } from './threads/worker-pool.js';

export interface RuntimeOptions {
  readonly threads: number;
  /** In bytes. */
  readonly memoryLimit: number;
  /** Steps of up to this many rows run on the caller's thread. 0 sends all to the workers. */
  readonly inlineWork?: number;
}

export interface ExecutionOptions {
  readonly tables: TableSource;
  readonly partitions?: number;
  readonly signal?: AbortSignal;
  /** Asks for `Execution.profile`. */
  readonly profile?: boolean;
}

/** What happened at one node, over all partitions. */
export interface NodeProfile {
  rows: number;
  /** Of the pipelines that end at this node. */
  milliseconds?: number;
  /** Rows that a scan dropped by the filters of joins above it. */
  rowsFilteredByJoins?: number;
  /** What an exchange sent from one partition to another. */
  movedRows?: number;
  movedBytes?: number;
}

export interface Profile {
  readonly nodes: ReadonlyMap<PlanNode, NodeProfile>;
  /** The generated code of each pipeline, in the order in which they ran. */
  readonly code: readonly string[];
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

  constructor(options: RuntimeOptions) {
    this.memory = new MemoryPool(options.memoryLimit);
    this.workers = new WorkerPool(options.threads, this.memory);
  }

  /** Gives `columns`, which are among the root's and may repeat, for every row. */
  async execute(root: PlanNode, columns: readonly Column[], options: ExecutionOptions): Promise<Execution> {
    throw new PlanisphereError('UNSUPPORTED', `The runtime cannot run ${root.operator} yet`, { cause: [columns, options] });
  }

  /** Call it when no execution is running. */
  async close(): Promise<void> {
    await this.workers.close();
    this.memory.close();
  }
}

/** The partition of each row by its keys: the same one that a Hash exchange picks. */
export function partitionsOfRows(keys: RowBatch, types: readonly DataType[], partitions: number): Int32Array {
  throw new PlanisphereError('UNSUPPORTED', 'The runtime cannot partition rows yet', { cause: [keys, types, partitions] });
}
