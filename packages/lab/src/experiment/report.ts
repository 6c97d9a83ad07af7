import type { Percentiles } from '@planisphere/cost-learning';
import type { Machine } from '@planisphere/tpch';
import type { Failure } from '../measurement/stopwatch.js';

/** How one contender did on one test query. A figure that does not apply is left out. */
export interface QueryOutcome {
  readonly query: string;
  /** The sub-plans whose true rows are known. */
  readonly subPlans?: number | undefined;
  readonly delegated?: number | undefined;
  readonly medianQError?: number | undefined;
  readonly maxQError?: number | undefined;
  readonly pError?: number | undefined;
  readonly planDigest?: string | undefined;
  readonly planningMs?: number | undefined;
  readonly runMs?: number | undefined;
  readonly failure?: Failure | undefined;
  /** Spearman's, of cost against time, over the query's sampled plans. */
  readonly rankCorrelation?: number | undefined;
}

/** How one contender did on the test part. A figure that does not apply is left out. */
export interface ContenderReport {
  readonly name: string;
  readonly qError?: Percentiles | undefined;
  readonly qErrorByJoins: readonly (Percentiles & { readonly joins: number })[];
  /** The share of its estimates that it left to the histograms. */
  readonly delegatedShare?: number | undefined;
  readonly pError?: Percentiles | undefined;
  readonly trainingMs?: number | undefined;
  readonly planningMs?: number | undefined;
  /** Over all test queries. One that did not finish counts as the whole timeout. */
  readonly runMs?: number | undefined;
  readonly modelBytes?: number | undefined;
  /** The test's q-error after training on a growing number of queries. */
  readonly learningCurve: readonly (Percentiles & { readonly trainingQueries: number })[];
  /** The median over the test queries. */
  readonly rankCorrelation?: number | undefined;
  readonly queries: readonly QueryOutcome[];
  /** Those of the test queries that finished. */
  readonly sampledPlans: readonly {
    readonly id: string;
    readonly query: string;
    readonly cost: number;
    readonly ms: number;
  }[];
}

/** All that an experiment measured, as plain JSON. */
export interface ExperimentReport {
  readonly version: 1;
  readonly title: string;
  readonly settings: {
    readonly [Name in 'seed' | 'runs' | 'sampledPlans' | 'timeoutMs' | 'threads' | 'sampleRows']: number;
  };
  readonly machine: Machine;
  readonly trainingQueries: number;
  readonly testQueries: readonly { readonly name: string; readonly sql: string }[];
  /** Sub-plans whose count ran out of time or memory. They are neither trained on nor scored. */
  readonly uncountedSubPlans: number;
  readonly contenders: readonly ContenderReport[];
}
