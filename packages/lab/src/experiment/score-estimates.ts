import { type Estimator, optimize } from '@planisphere/cascades';
import { percentilesOf, type Percentiles, qError } from '@planisphere/cost-learning';
import { PlanisphereError } from '@planisphere/database';
import type { Arena } from './arena.js';
import type { EstimatorMaker, RowEstimator } from './contenders/row-estimator.js';
import type { ContenderReport } from './report.js';
import { stepId } from './sub-plan.js';
import { distinctQuestions, FIXED_QUESTIONS, type SurveyedQuery } from './survey.js';

export interface ScoredEstimate {
  readonly joins: number;
  readonly qError: number;
  readonly isDelegated: boolean;
}

const CURVE_SHARES = [0, 1 / 8, 1 / 4, 1 / 2];

export function spreadOf(estimates: readonly ScoredEstimate[]): Percentiles | undefined {
  return percentilesOf(estimates.map((estimate) => estimate.qError));
}

/** A new estimator that has seen the first `queryCount` training queries, and the time it took to get so far. */
export async function trainedEstimator(
  arena: Arena,
  make: EstimatorMaker,
  queryCount: number,
): Promise<{ estimator: RowEstimator; trainingMs: number }> {
  const { db, truth, settings } = arena;
  const examples = distinctQuestions(arena.training.slice(0, queryCount)).flatMap((question) => {
    const rows = truth.rowsOf(question.id);
    return rows === undefined ? [] : { ...question, rows };
  });
  const start = performance.now();
  const estimator = await make({ db, seed: settings.seed, oracle: truth.oracle });
  if (typeof estimator?.estimate !== 'function') {
    throw new PlanisphereError('INVALID_ARGUMENT', 'estimator must be a function that gives { estimate(step) }');
  }
  await estimator.train?.(examples);
  const trainingMs = performance.now() - start;
  await estimator.prepare?.(distinctQuestions(arena.test));
  return { estimator, trainingMs };
}

/** Asks inside a search, because what the histograms make of a delegated step depends on the answers beneath it. */
export function scoreEstimates(
  { catalog, truth }: Arena,
  query: SurveyedQuery,
  source: RowEstimator,
): ScoredEstimate[] {
  const unscored = new Set<string | undefined>(query.scored.map(({ id }) => id));
  const scores: ScoredEstimate[] = [];
  const estimator: Estimator = (step) => {
    const [answer, id] = [source.estimate(step), stepId(step)];
    const trueRows = truth.rowsOf(id);
    if (trueRows === undefined || !unscored.delete(id)) return answer;
    const rows = typeof answer === 'object' ? answer?.rows : answer;
    const joins = Math.max(0, step.tables.length - 1);
    scores.push({ joins, qError: qError(rows ?? step.defaultRows, trueRows), isDelegated: rows === undefined });
    return answer;
  };
  optimize(query.sql, { catalog, estimator, ...FIXED_QUESTIONS });
  return scores;
}

export function byJoinCount(estimates: readonly ScoredEstimate[]): ContenderReport['qErrorByJoins'] {
  const counts = [...new Set(estimates.map(({ joins }) => joins))].sort((left, right) => left - right);
  return counts.flatMap((joins) => {
    const spread = spreadOf(estimates.filter((estimate) => estimate.joins === joins));
    return spread ? { joins, ...spread } : [];
  });
}

/** `trained` is the curve's last point: the estimates made after all the training. */
export async function learningCurve(
  arena: Arena,
  make: EstimatorMaker,
  trained: readonly ScoredEstimate[],
): Promise<ContenderReport['learningCurve']> {
  const total = arena.training.length;
  const points = new Map<number, Percentiles | undefined>();
  for (const count of new Set(CURVE_SHARES.map((share) => Math.floor(share * total)))) {
    const { estimator } = await trainedEstimator(arena, make, count);
    points.set(count, spreadOf(arena.test.flatMap((query) => scoreEstimates(arena, query, estimator))));
  }
  points.set(total, spreadOf(trained));
  return [...points].flatMap(([trainingQueries, spread]) => (spread ? { trainingQueries, ...spread } : []));
}
