/** The caller's functions cannot go into a dump, so what they answered does. */
import { checkList, checkObject, refuse } from '../../catalog/check-json.js';
import type { CostModel, CostStep } from '../../cost/cost-model.js';
import type { TableAccess } from '../../engine/table-access.js';
import { printScalar } from '../../scalar/print.js';
import type { Scalar } from '../../scalar/scalar.js';
import type { Estimator, EstimatorAnswer, EstimatorStep } from '../../statistics/estimator.js';

/** An estimator's answers, by step. */
export type Estimates = Record<string, number | EstimatorAnswer>;

/** A cost model's answers in their order, with null for infinity. */
export type Costs = (number | null)[];

/** A table's access, with the conditions that `accepts` refused in its place. */
export type DumpedAccess = Omit<TableAccess, 'accepts'> & { readonly refused?: string[] };

function stepKey({ aliases, signature, id }: EstimatorStep): string {
  return `${aliases.join(' ')}: ${signature ?? id}`;
}

function conditionKey(condition: Scalar): string {
  return printScalar(condition, undefined, Infinity);
}

export function recordEstimates(estimator: Estimator, estimates: Estimates): Estimator {
  return (step) => {
    const answer = estimator(step);
    if (answer !== undefined) estimates[stepKey(step)] = answer;
    return answer;
  };
}

export function replayEstimates(estimates: Estimates): Estimator {
  checkObject(estimates, 'dump.estimates');
  return (step) => estimates[stepKey(step)];
}

export function recordCosts(model: CostModel, costs: Costs): CostModel {
  const recording =
    (price: CostModel) =>
    (step: CostStep): number => {
      const cost = price(step);
      costs.push(cost === Infinity ? null : cost);
      return cost;
    };
  return Object.assign(recording(model), { fixedCost: model.fixedCost && recording(model.fixedCost) });
}

export function replayCosts(costs: Costs, hasFixedCost: boolean): CostModel {
  checkList(costs, 'dump.costs');
  let next = 0;
  const nextCost = (): number =>
    next < costs.length ? (costs[next++] ?? Infinity) : refuse('dump.costs', 'come from another search than this one');
  return Object.assign(nextCost, { fixedCost: hasFixedCost ? nextCost : undefined });
}

export function recordAccess({ accepts, ...rest }: TableAccess): { access: TableAccess; dumped: DumpedAccess } {
  if (typeof accepts !== 'function') return { access: { ...rest, accepts }, dumped: rest };
  const refused: string[] = [];
  const recording = (condition: Scalar): boolean => {
    const isAccepted = accepts(condition);
    if (!isAccepted && !refused.includes(conditionKey(condition))) refused.push(conditionKey(condition));
    return isAccepted;
  };
  return { access: { ...rest, accepts: recording }, dumped: { ...rest, refused } };
}

export function replayAccess({ refused, ...rest }: DumpedAccess): TableAccess {
  return refused ? { ...rest, accepts: (condition) => !refused.includes(conditionKey(condition)) } : rest;
}
