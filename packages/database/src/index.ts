export { backup, type BackupOptions } from './backup.js';
export type { ConnectionOptions, QueryOptions, TaskOptions, TransactionOptions } from './connections/call-options.js';
export type { Connection } from './connections/connection.js';
export { Database } from './database.js';
export type { Learning } from './learning/learning.js';
export type { Result, ResultColumn } from './results/result.js';
export { type JobFile, runJob, writeJobRows } from './run-job.js';
export { defaultMemoryLimit, parseByteSize } from './settings/memory-size.js';
export type { DatabaseOptions, OptimizerOptions, Settings } from './settings/settings.js';
export type { ResourcePoolOptions, WorkloadOptions } from './workload/configuration.js';
export type { QueryStatus, Workload } from './workload/workload.js';

export { PlanisphereError, renderPlan } from '@planisphere/cascades';
export type { DataType, ErrorCode, Plan, PlanNode, PublicValue } from '@planisphere/cascades';
export type { ClusterOptions } from '@planisphere/distributed';
export { qError } from '@planisphere/cost-learning';
export { MAX_CELL_ROWS } from '@planisphere/runtime';
export type {
  ColumnData,
  DictionaryData,
  Job,
  JobContext,
  NodeProfile,
  NumberData,
  Profile,
  RowBatch,
  TextData,
  TripleData,
} from '@planisphere/runtime';
export { isComplete, quoteName, quoteString, splitStatements } from '@planisphere/sql-parser';
export {
  type BackupSummary,
  type BatchProducer,
  csvField,
  type FileColumn,
  looksLikeFormula,
  type RowSource,
} from '@planisphere/storage';
