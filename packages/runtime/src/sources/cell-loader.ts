import type { TableCell } from '../cells/cell.js';
import type { Arena } from '../memory/arena.js';
import type { MemoryPool } from '../memory/memory-pool.js';
import type { WorkerPool } from '../threads/worker-pool.js';
import type { HeldSplits, StreamedSplits } from './split-table.js';

/** Some columns of some cells, and the means to load them. */
export interface LoadRequest {
  readonly cells: readonly TableCell[];
  /** May include `ROW_ID`. */
  readonly positions: readonly number[];
  /** What is loaded stays in memory until this is released. */
  readonly arena: Arena;
  readonly memory: MemoryPool;
  readonly workers: WorkerPool;
  readonly inlineWork: number;
  readonly signal: AbortSignal | undefined;
}

/** Reads the columns of a table's cells that lie in files. */
export interface CellLoader {
  /** Whether `open` would read nothing. */
  isCached(request: LoadRequest): boolean;
  /** Holds the cells in memory if they fit. Otherwise each is a split, of which only the live rows are given. */
  open(request: LoadRequest): Promise<Pick<HeldSplits, 'kind' | 'cells'> | StreamedSplits>;
}
