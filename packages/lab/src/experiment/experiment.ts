import type { ExperimentConfig } from './config.js';
import type { ExperimentReport } from './report.js';

/** How to run a config. */
export interface ExperimentOptions {
  /** What the config's paths are relative to. The working folder by default. */
  readonly folder?: string | undefined;
  readonly onProgress?: ((stage: string, share: number) => void) | undefined;
}

/** Trains each contender on the workload's training part, and measures it on the test part. */
export async function runExperiment(
  config: ExperimentConfig,
  options: ExperimentOptions = {},
): Promise<ExperimentReport> {
  return (await import('./conduct.js')).conductExperiment(config, options);
}

/** Writes `sub-plans.jsonl` and `plans.jsonl` to a folder. No contender is run, so their files need not exist yet. */
export async function exportExperiment(
  config: ExperimentConfig,
  target: string,
  options: ExperimentOptions = {},
): Promise<void> {
  return (await import('./conduct.js')).conductExport(config, target, options);
}
