import { mapDistribution, type RequiredDistribution, sameDistribution, SINGLE } from './distribution.js';
import { type ColumnMapping, mapOrder, type Order, satisfiesOrder, UNORDERED } from './order.js';

/** The physical properties that an operator needs of an input. */
export interface Requirement {
  readonly order: Order;
  readonly distribution: RequiredDistribution;
}

/** What nearly every input is asked for when there is one partition. */
export const SINGLE_UNORDERED: Requirement = { order: UNORDERED, distribution: SINGLE };

export function requirement(distribution: RequiredDistribution, order: Order = UNORDERED): Requirement {
  return distribution === SINGLE && order.length === 0 ? SINGLE_UNORDERED : { order, distribution };
}

export function sameRequirement(a: Requirement, b: Requirement): boolean {
  return (
    a === b ||
    (a.order.length === b.order.length &&
      satisfiesOrder(a.order, b.order) &&
      sameDistribution(a.distribution, b.distribution))
  );
}

/** What an operator that neither moves nor reorders rows must ask of its input. */
export function mapRequirement(required: Requirement, toInput: ColumnMapping): Requirement | undefined {
  const order = mapOrder(required.order, toInput);
  const distribution = mapDistribution(required.distribution, toInput);
  return order && distribution && requirement(distribution, order);
}
