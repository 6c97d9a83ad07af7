import type { CostModel, CostStep, Plan, PlanNode, PlanSpace } from '@planisphere/cascades';
import { planDigest } from '@planisphere/tpch';
import { randomShare } from './digest.js';

/** A plan, with its operators as a cost model sees them. */
export interface PricedPlan {
  readonly plan: Plan;
  readonly steps: ReadonlyMap<PlanNode, CostStep>;
}

/** A small space may have fewer shapes than were asked for, so drawing stops after this many tries for each. */
const DRAWS_A_PLAN = 20;

/** Up to `count` different plans, drawn uniformly and so without regard to any cost model. */
export function drawPlans(space: PlanSpace, count: number, seed: number): PricedPlan[] {
  const plans = new Map<string, Plan>();
  for (let draw = 0; draw < count * DRAWS_A_PLAN && plans.size < count; draw++) {
    const plan = space.sample(Math.floor(randomShare(seed, draw) * 2 ** 32));
    plans.set(planDigest(plan), plan);
  }
  return [...plans.values()].map((plan) => ({ plan, steps: space.stepsOf(plan) }));
}

export function costOf(steps: Iterable<CostStep>, model: CostModel): number {
  return [...steps].reduce((sum, step) => sum + model(step), 0);
}
