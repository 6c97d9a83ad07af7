import {
  type CostModel,
  costModels,
  optimize,
  type OptimizeOptions,
  type Plan,
  planNodes,
} from '@planisphere/cascades';

interface Aliased {
  readonly aliases: readonly string[];
}

/** Names a join by its method and sides, and an aggregate by its place. Other operators follow from these. */
function decisionOf(operator: string, inputs: readonly Aliased[]): string | undefined {
  const method = operator.endsWith('Aggregate') ? 'Aggregate' : operator.endsWith('Join') && operator;
  return method ? JSON.stringify([method, inputs.map(({ aliases }) => aliases)]) : undefined;
}

/**
 * The true cost of a plan over that of the best plan, by the default cost model. `options` gives the true counts.
 * The plan is priced by searching again with no other joins or aggregates allowed than its own.
 */
export function pError(sql: string, chosen: Plan, options: OptimizeOptions): number | undefined {
  const decisions = new Set(planNodes(chosen.root).map(({ operator, children }) => decisionOf(operator, children)));
  const restricted: CostModel = (step) => {
    const decision = decisionOf(step.operator, step.inputs);
    return decision === undefined || decisions.has(decision) ? costModels.default(step) : Infinity;
  };
  const costModel = Object.assign(restricted, { fixedCost: costModels.default.fixedCost });
  const cost = optimize(sql, { ...options, costModel }).root.cost;
  const least = optimize(sql, options).root.cost;
  if (cost === least) return 1;
  return Number.isFinite(cost / least) ? cost / least : undefined;
}
