export { compareWithBaseline, toBaseline } from './benchmark/baseline.js';
export type { Baseline, QueryChange, RegressionLimit } from './benchmark/baseline.js';
export { checkAnswer } from './benchmark/check.js';
export { scaleFactorOfData } from './benchmark/data-folder.js';
export { planDigest } from './benchmark/plan-profile.js';
export { type RefreshFunction, refreshFunctions, type RefreshPair } from './benchmark/refresh-functions.js';
export { describeMachine, NOTICE, REPORT_VERSION, settledMs } from './benchmark/report.js';
export type {
  BenchmarkReport,
  BenchmarkSettings,
  Check,
  Machine,
  Power,
  PowerReport,
  QueryReport,
  QueryTime,
  RefreshTime,
  Standard,
  Throughput,
  ThroughputReport,
  Timing,
} from './benchmark/report.js';
export { benchmarkSettings, runBenchmark } from './benchmark/run-benchmark.js';
export type { BenchmarkOptions, Stage } from './benchmark/run-benchmark.js';
export type { GenerationOptions } from './generator/generation.js';
export { loadTables } from './generator/load-tables.js';
export { hasTables } from './generator/loaded-tables.js';
export { writeRefreshSets } from './generator/refresh-sets.js';
export type { RefreshFile, RefreshOptions, RefreshSet } from './generator/refresh-sets.js';
export { scaleOf } from './generator/scale.js';
export type { Scale } from './generator/scale.js';
export { createTableSql, TABLE_NAMES } from './generator/schema.js';
export type { TableName } from './generator/schema.js';
export { writeTables } from './generator/write-tables.js';
export type { FileFormat, TableFile, WriteOptions } from './generator/write-tables.js';
export type { Answer } from './queries/digest.js';
export { QUERY_NUMBERS, tpchQuery } from './queries/query.js';
export type { Query, QueryOptions } from './queries/query.js';
