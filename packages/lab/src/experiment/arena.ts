import { type Catalog, type Plan, type CostModel, type PlanSpace, planSpace } from '@planisphere/cascades';
import type { Database } from '@planisphere/database';
import { planDigest } from '@planisphere/tpch';
import { digestOf } from '../measurement/digest.js';
import { drawPlans, type DrawnPlan } from '../measurement/sampled-plans.js';
import { type Failure, timePlan } from '../measurement/stopwatch.js';
import type { Settings } from './config.js';
import { EXHAUSTIVE, type SurveyedQuery } from './survey.js';
import type { TrueCounts } from './true-counts.js';
import { inSeededOrder } from './workload.js';

export interface SampledPlan extends DrawnPlan {
  readonly id: string;
  readonly time: number | Failure;
}

const planId = ({ sql }: SurveyedQuery, plan: Plan): string => digestOf([sql, planDigest(plan)]);

/** What all contenders share: the data, the queries with their true counts, and the times of plans. */
export class Arena {
  readonly catalog: Catalog;
  /** In the order in which they are learnt. */
  readonly training: readonly SurveyedQuery[];
  readonly test: readonly SurveyedQuery[];
  private readonly times = new Map<string, number | Failure>();
  private readonly samples = new Map<SurveyedQuery, SampledPlan[]>();

  constructor(
    readonly db: Database,
    readonly settings: Settings,
    readonly truth: TrueCounts,
    readonly queries: readonly SurveyedQuery[],
  ) {
    this.catalog = db.catalog;
    this.training = inSeededOrder(
      queries.filter(({ part }) => part === 'train'),
      settings.seed,
    );
    this.test = queries.filter(({ part }) => part === 'test');
  }

  /** A plan is timed once, so that contenders that choose alike are not told apart by noise. */
  async timeOf(query: SurveyedQuery, plan: Plan): Promise<number | Failure> {
    const id = planId(query, plan);
    const time = this.times.get(id) ?? (await timePlan(this.db, plan, this.settings));
    this.times.set(id, time);
    return time;
  }

  /** Its steps have the true counts, so that a cost model is judged apart from any estimator. */
  spaceOf({ sql }: SurveyedQuery, costModel?: CostModel): PlanSpace {
    return planSpace(sql, { catalog: this.catalog, estimator: this.truth.oracle, costModel, ...EXHAUSTIVE });
  }

  async sampledPlansOf(query: SurveyedQuery): Promise<readonly SampledPlan[]> {
    const { sampledPlans: count, seed } = this.settings;
    const known = count === 0 ? [] : this.samples.get(query);
    if (known) return known;
    const plans: SampledPlan[] = [];
    for (const drawn of drawPlans(this.spaceOf(query), count, seed)) {
      plans.push({ ...drawn, id: planId(query, drawn.plan), time: await this.timeOf(query, drawn.plan) });
    }
    this.samples.set(query, plans);
    return plans;
  }
}
