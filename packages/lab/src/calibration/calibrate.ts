import {
  type CostModel,
  costModels,
  type CostStep,
  type CostWeights,
  type PlanSpace,
  planNodes,
  planSpace,
  timeModel,
} from '@planisphere/cascades';
import {
  fitWeights,
  Learner,
  percentilesOf,
  qError,
  rankCorrelation,
  type TimedPlan,
} from '@planisphere/cost-learning';
import { Database } from '@planisphere/database';
import { loadTables, QUERY_NUMBERS, scaleOf, tpchQuery } from '@planisphere/tpch';
import { costsIn, type DrawnPlan, drawPlans, type PricedPlan } from '../measurement/sampled-plans.js';
import { rankedMs, timePlan, type Timing } from '../measurement/stopwatch.js';
import { stepsAsRun } from './steps-as-run.js';
import { EXCHANGE_QUERIES, JOIN_QUERIES, OPERATOR_QUERIES, trainingTables } from './training-workload.js';

/** How much to measure. */
export interface CalibrationOptions {
  /** TPC-H's scale factor, 0.1 by default. The training tables are of about the same size. */
  readonly scaleFactor?: number | undefined;
  /** The plans to draw for each held-out query. 12 by default. */
  readonly plans?: number | undefined;
  readonly seed?: number | undefined;
  readonly onProgress?: ((stage: string, share: number) => void) | undefined;
}

/** A figure under the weights just fitted, under those that ship, and under `cout`. */
export interface ByModel {
  readonly fitted: number;
  readonly shipped: number;
  readonly cout: number;
  /** The fitted weights on the rows that each operator really met, which the optimizer cannot know. */
  readonly asRun: number;
}

/** How well cost orders the sampled plans of one TPC-H query. */
export interface HeldOutQuery {
  readonly query: number;
  readonly plans: number;
  /** Plans that ran out of time or memory. They tie for the slowest. */
  readonly unfinished: number;
  readonly rankCorrelation: ByModel;
}

/** Fitted weights, and how they do on queries that took no part in the fit. It is also the weights file's layout. */
export interface Calibration {
  readonly version: 1;
  readonly weights: CostWeights;
  readonly trainingPlans: number;
  /** The median factor between predicted and measured time, given the rows as run, over the plans that finished. */
  readonly timeError: { readonly training: number; readonly heldOut: number };
  readonly heldOut: readonly HeldOutQuery[];
  readonly medianRankCorrelation: ByModel;
}

interface MeasuredPlan extends PricedPlan {
  readonly ms: number;
  /** As planned, if it did not finish. */
  readonly asRun: readonly CostStep[];
}

/** The sampled plans of a held-out query, and their costs under the models that are compared. */
interface RankedPlans {
  readonly query: number;
  readonly plans: readonly MeasuredPlan[];
  readonly costs: Record<keyof ByModel, readonly number[]>;
}

const EVENTS_AT_SCALE_1 = 6_000_000;
const TRAINING_PLANS_A_JOIN = 6;
const EXCHANGE_PARTITIONS = 4;
/** Plans are timed in turns, so that neither warming up nor a busy spell falls on some of them only. */
const ROUNDS = 5;
const TIMEOUT_MS_AT_SCALE_1 = 4000;
const LEAST_TIMEOUT_MS = 250;
/** With fewer, a rank correlation can take too few values to mean anything. */
const LEAST_RANKED_PLANS = 4;

const median = (values: readonly number[]): number => percentilesOf(values)?.p50 ?? NaN;

const costOf = (steps: readonly CostStep[], model: CostModel): number =>
  steps.reduce((sum, step) => sum + model(step), 0);

async function onOneThread<Value>(partitions: number, work: (db: Database) => Promise<Value>): Promise<Value> {
  const db = await Database.open({ threads: 1, partitions, learning: false });
  return work(db).finally(() => db.close());
}

function toTimedPlans(plans: readonly MeasuredPlan[]): TimedPlan[] {
  // One thread runs the partitions in turn, and the model prices one of them.
  return plans
    .filter(({ ms }) => ms < Infinity)
    .map(({ plan, asRun, ms }) => ({ steps: asRun, nanoseconds: (ms * 1e6) / plan.partitions }));
}

class Calibrator {
  private readonly scaleFactor: number;
  private readonly timing: Timing;

  constructor(private readonly options: CalibrationOptions) {
    this.scaleFactor = scaleOf(options.scaleFactor ?? 0.1).factor;
    this.timing = {
      runs: 1,
      timeoutMs: Math.ceil(Math.max(LEAST_TIMEOUT_MS, TIMEOUT_MS_AT_SCALE_1 * this.scaleFactor)),
    };
  }

  /** Times the cheapest plan of each query, and some others of each of `joinQueries`. */
  train(partitions: number, queries: readonly string[], joinQueries: readonly string[] = []): Promise<MeasuredPlan[]> {
    return onOneThread(partitions, async (db) => {
      await db.query(trainingTables(Math.ceil(EVENTS_AT_SCALE_1 * this.scaleFactor)));
      const plans = [...queries, ...joinQueries].flatMap((sql): PricedPlan | PricedPlan[] => {
        const space = planSpace(sql, { catalog: db.catalog, partitions });
        if (joinQueries.includes(sql)) return this.draw(space, TRAINING_PLANS_A_JOIN);
        return { plan: space.best, steps: space.stepsOf(space.best) };
      });
      return this.measure(db, plans, (share) => this.options.onProgress?.('timing the training plans', share));
    });
  }

  /** Times sampled plans of TPC-H's join queries, which are priced from the optimizer's own estimates. */
  holdOut(fitted: CostModel): Promise<RankedPlans[]> {
    const { scaleFactor, options } = this;
    return onOneThread(1, async (db) => {
      await loadTables(db, { scaleFactor });
      const { estimator } = new Learner({ sources: ['samples'], sampler: db.learning.sampler });
      const ranked: RankedPlans[] = [];
      for (const query of QUERY_NUMBERS) {
        options.onProgress?.("timing TPC-H's plans", (query - 1) / QUERY_NUMBERS.length);
        const spaceUnder = (costModel: CostModel): PlanSpace =>
          planSpace(tpchQuery(query, { scaleFactor }).sql, { catalog: db.catalog, estimator, costModel });
        const space = spaceUnder(fitted);
        const drawn = this.draw(space, options.plans ?? 12);
        const hasJoin = planNodes(space.best.root).some(({ operator }) => operator.endsWith('Join'));
        if (!hasJoin || drawn.length < LEAST_RANKED_PLANS) continue;
        const plans = await this.measure(db, drawn);
        const costs = {
          fitted: costsIn(space, drawn),
          shipped: costsIn(spaceUnder(costModels.default), drawn),
          cout: costsIn(spaceUnder(costModels.cout), drawn),
          asRun: plans.map(({ asRun }) => costOf(asRun, fitted)),
        };
        ranked.push({ query, plans, costs });
      }
      return ranked;
    });
  }

  private draw(space: PlanSpace, count: number): DrawnPlan[] {
    return drawPlans(space, count, this.options.seed ?? 1);
  }

  /** A slow plan is left out of later rounds, once its runs together have taken as long as the timeout. */
  private async measure(
    db: Database,
    plans: readonly PricedPlan[],
    onProgress?: (share: number) => void,
  ): Promise<MeasuredPlan[]> {
    const times = plans.map(() => Infinity);
    for (let round = 0; round < ROUNDS; round++) {
      onProgress?.(round / ROUNDS);
      for (const [at, { plan }] of plans.entries()) {
        if (round > 0 && times[at] * round > this.timing.timeoutMs) continue;
        times[at] = Math.min(times[at], rankedMs(await timePlan(db, plan, this.timing)));
      }
    }
    const measured: MeasuredPlan[] = [];
    for (const [at, { plan, steps }] of plans.entries()) {
      const profile = times[at] < Infinity && (await db.run(plan, { profile: true })).profile;
      measured.push({ plan, steps, ms: times[at], asRun: profile ? stepsAsRun(steps, profile) : [...steps.values()] });
    }
    return measured;
  }
}

function byModel(figure: (name: keyof ByModel) => number): ByModel {
  return { fitted: figure('fitted'), shipped: figure('shipped'), cout: figure('cout'), asRun: figure('asRun') };
}

/** Fits the default cost model's weights to this machine on generated tables, and tries them on TPC-H. */
export async function calibrate(options: CalibrationOptions = {}): Promise<Calibration> {
  const calibrator = new Calibrator(options);
  const training = toTimedPlans([
    ...(await calibrator.train(1, OPERATOR_QUERIES, JOIN_QUERIES)),
    ...(await calibrator.train(EXCHANGE_PARTITIONS, EXCHANGE_QUERIES)),
  ]);
  const { weights, startUpNanoseconds } = await fitWeights(training);
  const fitted = timeModel(weights);
  const timeError = ({ steps, nanoseconds }: TimedPlan): number =>
    qError(costOf(steps, fitted) + steps.length * startUpNanoseconds, nanoseconds);

  const ranked = await calibrator.holdOut(fitted);
  const heldOut = ranked.map(({ query, plans, costs }) => {
    const times = plans.map(({ ms }) => ms);
    const correlationOf = (name: keyof ByModel): number => rankCorrelation(costs[name], times) ?? 0;
    const unfinished = times.filter((ms) => ms === Infinity).length;
    return { query, plans: plans.length, unfinished, rankCorrelation: byModel(correlationOf) };
  });
  return {
    version: 1,
    weights,
    trainingPlans: training.length,
    timeError: {
      training: median(training.map(timeError)),
      heldOut: median(toTimedPlans(ranked.flatMap(({ plans }) => plans)).map(timeError)),
    },
    heldOut,
    medianRankCorrelation: byModel((name) => median(heldOut.map((query) => query.rankCorrelation[name]))),
  };
}
