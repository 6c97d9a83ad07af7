export { Runtime } from './runtime.js';
export type { FileProfile, NodeProfile, Profile, Pruned } from './execution/profile.js';
export { cutPlan, type Fragment, staysInPartition } from './execution/fragments.js';
export type { MemoryRun } from './execution/memory-run.js';
export { readTaskOutput } from './disk/chunk-file.js';
export type { TaskFiles } from './disk/disk-task.js';
export { partitionsOfRows } from './operators/exchange.js';
export type { Execution, ExecutionOptions, RuntimeOptions } from './runtime.js';

export { type Allocator, Arena } from './memory/arena.js';
export { type Allowance, MemoryAccount } from './memory/memory-account.js';
export { type BlockCache, isOutOfMemory, megabytes, MemoryPool } from './memory/memory-pool.js';
export { Pages } from './memory/pages.js';
export { MAX_REACHABLE_BYTES } from './memory/reachable-memory.js';
export { type Address, bytesAt, float64At, int32At, offsetOf, slabAt } from './memory/slabs.js';

export { cancellation, checkSignal } from './threads/cancellation.js';
export type { Job, JobContext, Movable } from './threads/job.js';
export { Slots } from './threads/slots.js';
export { type RunOptions, WorkerPool } from './threads/worker-pool.js';

export { readWide, writeWide } from './values/wide.js';

export type * from './sources/cell-loader.js';
export type * from './sources/split-table.js';

export * from './cells/cell.js';
export type * from './cells/column-data.js';
export * from './cells/column-file.js';
export {
  concatBatches,
  concatColumns,
  plainBytesOf,
  rowCountOf,
  sliceBatch,
  splitEvenly,
  takeRows,
  withNulls,
} from './cells/batches.js';
export { bitmapBytes, bitmapOf, hasBit } from './cells/bitmap.js';
export { columnFromValues, type ValueReader, valueReader, valuesOfColumn } from './cells/column-values.js';
export {
  allRows,
  bitmapAt,
  cellValueReader,
  decodeCell,
  decodeColumn,
  type NumberArray,
  numbersAt,
  textAt,
} from './cells/decode-cell.js';
export { encodeCell, startOfColumn } from './cells/encode-cell.js';
export { shareBatch, type SharedBatch, viewBatch } from './cells/shared-batch.js';
export { withDictionary } from './cells/find-dictionary.js';
export { plainText, viewOf, takeText, stringReader, textFromStrings, bufferOf } from './cells/text-data.js';
export { hashBytes, hashExact, hashFloat, hashInterval, hashWide } from './values/hash.js';
