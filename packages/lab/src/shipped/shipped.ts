import type { ExperimentConfig } from '../experiment/config.js';
import { COST_MODELS } from './cost-models.js';
import { DATES } from './dates.js';
import { JOB, STATS_CEB } from './downloads.js';
import { SKEW } from './skew.js';

/** The experiments that `planisphere experiment` knows by name. `job` and `stats-ceb` read a download from `folder`. */
export const SHIPPED_EXPERIMENTS: ReadonlyMap<string, ExperimentConfig> = new Map([
  ['skew', SKEW],
  ['dates', DATES],
  ['cost-models', COST_MODELS],
  ['job', JOB],
  ['stats-ceb', STATS_CEB],
]);
