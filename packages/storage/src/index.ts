export { loadArrow, toArrowTable } from './arrow/to-arrow.js';
export type { Draft, StorageOptions } from './tables/draft.js';
export type { BatchProducer } from './tables/load-job.js';
export type { Snapshot } from './tables/snapshot.js';
export { Store } from './tables/store.js';
export { formatOfLocation } from './external/table-options.js';
