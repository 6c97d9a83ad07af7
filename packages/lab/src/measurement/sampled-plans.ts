import type { CostStep, Plan, PlanNode, PlanSpace } from '@planisphere/cascades';
import { planDigest } from '@planisphere/tpch';
import { randomShare } from './digest.js';

/** A plan, with its operators as a cost model sees them. */
export interface PricedPlan {
  readonly plan: Plan;
  readonly steps: ReadonlyMap<PlanNode, CostStep>;
}

/** `seed` draws the same plan from the query's space under any cost model. */
export interface DrawnPlan extends PricedPlan {
  readonly seed: number;
}

/** A small space may have fewer shapes than were asked for, so drawing stops after this many tries for each. */
const DRAWS_A_PLAN = 20;

/** Up to `count` different plans, drawn uniformly and so without regard to any cost model. */
export function drawPlans(space: PlanSpace, count: number, seed: number): DrawnPlan[] {
  const plans = new Map<string, { plan: Plan; seed: number }>();
  for (let draw = 0; draw < count * DRAWS_A_PLAN && plans.size < count; draw++) {
    const ownSeed = Math.floor(randomShare(seed, draw) * 2 ** 32);
    const plan = space.sample(ownSeed);
    plans.set(planDigest(plan), { plan, seed: ownSeed });
  }
  return [...plans.values()].map((drawn) => ({ ...drawn, steps: space.stepsOf(drawn.plan) }));
}

/** What drawn plans cost in the same query's space under another model. */
export function costsIn(space: PlanSpace, plans: readonly DrawnPlan[]): number[] {
  return plans.map(({ seed }) => space.sample(seed).root.cost);
}
