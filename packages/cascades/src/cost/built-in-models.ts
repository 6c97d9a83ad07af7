import type { CostModel, CostStep } from './cost-model.js';
import { timeModel } from './time-model.js';

function joinOutputCost(step: CostStep): number {
  return step.joinType === undefined ? 0 : step.output.rows;
}

/** The built-in cost models, for use by name or inside a model of your own. */
export const costModels = {
  /** The nanoseconds that the busiest partition of Planisphere's runtime spends, on one thread. */
  default: timeModel(),
  /** The sum of the rows that the joins give, as in the literature on join ordering. */
  cout: joinOutputCost,
} satisfies Record<string, CostModel>;

/** The name of a built-in cost model. */
export type CostModelName = keyof typeof costModels;
