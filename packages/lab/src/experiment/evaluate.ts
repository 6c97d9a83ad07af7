import { type CostModel, optimize } from '@planisphere/cascades';
import { percentilesOf, rankCorrelation } from '@planisphere/cost-learning';
import { planDigest } from '@planisphere/tpch';
import { costsIn } from '../measurement/sampled-plans.js';
import { rankedMs } from '../measurement/stopwatch.js';
import type { Arena, SampledPlan } from './arena.js';
import type { Contender } from './contenders/contender.js';
import type { RowEstimator } from './contenders/row-estimator.js';
import { pError } from './p-error.js';
import type { ContenderReport, QueryOutcome } from './report.js';
import {
  byJoinCount,
  learningCurve,
  type ScoredEstimate,
  scoreEstimates,
  spreadOf,
  trainedEstimator,
} from './score-estimates.js';
import { EXHAUSTIVE, naming, type SurveyedQuery } from './survey.js';

type Planner = Extract<Contender, { kind: 'planner' }>;
type PlanningReport = Omit<ContenderReport, 'name' | 'rankCorrelation' | 'sampledPlans'>;

const sum = (values: readonly number[]): number => values.reduce((total, value) => total + value, 0);
const delegatedIn = (estimates: readonly ScoredEstimate[]): number =>
  estimates.filter((each) => each.isDelegated).length;

async function planAndRun(
  arena: Arena,
  query: SurveyedQuery,
  source: RowEstimator,
  costModel: CostModel,
): Promise<QueryOutcome> {
  const { catalog, truth, settings } = arena;
  const start = performance.now();
  const plan = optimize(query.sql, { catalog, estimator: (step) => source.estimate(step), costModel, ...EXHAUSTIVE });
  const planningMs = performance.now() - start;
  const isCounted = query.scored.every(({ id }) => truth.rowsOf(id) !== undefined);
  const time = settings.runs > 0 ? await arena.timeOf(query, plan) : undefined;
  return {
    query: query.name,
    pError: isCounted ? pError(query.sql, plan, { catalog, estimator: truth.oracle, ...EXHAUSTIVE }) : undefined,
    planDigest: planDigest(plan),
    planningMs,
    ...(typeof time === 'string' ? { failure: time } : { runMs: time }),
  };
}

async function evaluatePlanner(arena: Arena, { makeEstimator, costModel }: Planner): Promise<PlanningReport> {
  const { estimator, trainingMs } = await trainedEstimator(arena, makeEstimator, arena.training.length);
  const queries: QueryOutcome[] = [];
  const scores: ScoredEstimate[][] = [];
  for (const query of arena.test) {
    await naming(`query ${query.name}`, async () => {
      const outcome = await planAndRun(arena, query, estimator, costModel);
      const scored = scoreEstimates(arena, query, estimator);
      const { p50: medianQError, max: maxQError } = spreadOf(scored) ?? {};
      scores.push(scored);
      queries.push({ ...outcome, subPlans: scored.length, delegated: delegatedIn(scored), medianQError, maxQError });
    });
  }
  const estimates = scores.flat();
  const { runs, timeoutMs } = arena.settings;
  const learns = estimator.train && arena.training.length > 0;
  return {
    qError: spreadOf(estimates),
    qErrorByJoins: byJoinCount(estimates),
    delegatedShare: estimates.length > 0 ? delegatedIn(estimates) / estimates.length : undefined,
    pError: percentilesOf(queries.flatMap((outcome) => outcome.pError ?? [])),
    trainingMs: learns ? trainingMs : undefined,
    planningMs: sum(queries.map(({ planningMs = 0 }) => planningMs)),
    runMs: runs > 0 ? sum(queries.map(({ runMs = timeoutMs }) => runMs)) : undefined,
    modelBytes: estimator.modelBytes,
    learningCurve: learns ? await learningCurve(arena, makeEstimator, estimates) : [],
    queries,
  };
}

function pricesOf(arena: Arena, contender: Contender, query: SurveyedQuery, plans: readonly SampledPlan[]): number[] {
  if (contender.kind === 'scores') return plans.map(({ id }) => contender.scores.get(id) ?? NaN);
  return plans.length > 0 ? costsIn(arena.spaceOf(query, contender.costModel), plans) : [];
}

export async function evaluate(arena: Arena, contender: Contender): Promise<ContenderReport> {
  const sampled: (readonly SampledPlan[])[] = [];
  for (const query of arena.test) sampled.push(await arena.sampledPlansOf(query));
  if (contender.kind === 'scores') contender.scores.require(sampled.flat());
  const planning: PlanningReport =
    contender.kind === 'planner'
      ? await evaluatePlanner(arena, contender)
      : { qErrorByJoins: [], learningCurve: [], queries: arena.test.map(({ name }) => ({ query: name })) };

  const prices = sampled.map((plans, index) => pricesOf(arena, contender, arena.test[index], plans));
  const queries = planning.queries.map((outcome, index) => ({
    ...outcome,
    rankCorrelation: rankCorrelation(
      prices[index],
      sampled[index].map(({ time }) => rankedMs(time)),
    ),
  }));
  return {
    name: contender.name,
    ...planning,
    rankCorrelation: percentilesOf(queries.flatMap((outcome) => outcome.rankCorrelation ?? []))?.p50,
    queries,
    sampledPlans: queries.flatMap(({ query }, index) =>
      sampled[index].flatMap(({ id, time }, plan) =>
        typeof time === 'number' ? { id, query, cost: prices[index][plan], ms: time } : [],
      ),
    ),
  };
}
