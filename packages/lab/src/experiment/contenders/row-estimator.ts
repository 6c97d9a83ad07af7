import type { Estimator } from '@planisphere/cascades';
import type { Database } from '@planisphere/database';
import type { Question } from '../survey.js';

/** A sub-plan of the training part, with its true rows. */
export interface Example extends Question {
  readonly rows: number;
}

/** A source of row estimates. */
export interface RowEstimator {
  /** Called once, before any estimate. */
  train?(examples: readonly Example[]): void | Promise<void>;
  /** Called next with the test's sub-plans, for a model that answers in batches or asynchronously. */
  prepare?(questions: readonly Question[]): void | Promise<void>;
  /** Gives a step's rows, or undefined to leave it to the histograms. */
  readonly estimate: Estimator;
  /** Read after the test. */
  readonly modelBytes?: number;
}

/** What an estimator may be made from. */
export interface EstimatorContext {
  readonly db: Database;
  readonly seed: number;
  /** The true counts, for studies that inject them into some steps. */
  readonly oracle: Estimator;
}

/** Makes an estimator that has learnt nothing. It is called again for each point of the learning curve. */
export type EstimatorMaker = (context: EstimatorContext) => RowEstimator | Promise<RowEstimator>;
