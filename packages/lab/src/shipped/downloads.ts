import type { ExperimentConfig } from '../experiment/config.js';

const COMPARISON = {
  contenders: ['histograms', 'samples', 'learning', 'combined', 'oracle'],
  trueCounts: 'true-counts.jsonl',
  timeoutMs: 60_000,
} satisfies Partial<ExperimentConfig>;

/** For a copy of the benchmark's repository, with IMDB's CSV files unpacked into it. */
export const JOB: ExperimentConfig = {
  title: 'Join Order Benchmark',
  data: { schemaFile: 'schema.sql', csvFolder: '.', copyOptions: "HEADER false, ESCAPE '\\', NULL ''" },
  workload: { file: '.' },
  ...COMPARISON,
};

/** For a copy of the End-to-End-CardEst-Benchmark repository. */
export const STATS_CEB: ExperimentConfig = {
  title: 'STATS-CEB',
  data: { schemaFile: 'datasets/stats_simplified/stats.sql', csvFolder: 'datasets/stats_simplified' },
  workload: { file: 'workloads/stats_CEB/stats_CEB.sql' },
  ...COMPARISON,
};
