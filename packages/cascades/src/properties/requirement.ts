import type { PropertyValues } from '../engine/operator-rule.js';
import { mapDistribution, type RequiredDistribution, sameDistribution, SINGLE } from './distribution.js';
import { type ColumnMapping, mapOrder, type Order, satisfiesOrder, UNORDERED } from './order.js';

/** The physical properties that an operator needs of an input. */
export interface Requirement {
  readonly order: Order;
  readonly distribution: RequiredDistribution;
  /** The caller's own properties. Never empty. */
  readonly properties?: PropertyValues;
}

/** What nearly every input is asked for when there is one partition. */
export const SINGLE_UNORDERED: Requirement = { order: UNORDERED, distribution: SINGLE };

export function requirement(distribution: RequiredDistribution, order: Order = UNORDERED): Requirement {
  return distribution === SINGLE && order.length === 0 ? SINGLE_UNORDERED : { order, distribution };
}

export function withProperties(
  distribution: RequiredDistribution,
  order: Order,
  properties: PropertyValues,
): Requirement {
  return Object.keys(properties).length === 0 ? requirement(distribution, order) : { order, distribution, properties };
}

export function hasProperties(delivered: PropertyValues | undefined, required: PropertyValues | undefined): boolean {
  return !required || Object.entries(required).every(([name, value]) => delivered?.[name] === value);
}

export function sameRequirement(a: Requirement, b: Requirement): boolean {
  return (
    a === b ||
    (a.order.length === b.order.length &&
      satisfiesOrder(a.order, b.order) &&
      sameDistribution(a.distribution, b.distribution) &&
      hasProperties(a.properties, b.properties) &&
      hasProperties(b.properties, a.properties))
  );
}

/** What an operator that neither moves nor reorders rows must ask of its input. */
export function mapRequirement(required: Requirement, toInput: ColumnMapping): Requirement | undefined {
  const order = mapOrder(required.order, toInput);
  const distribution = mapDistribution(required.distribution, toInput);
  return order && distribution && requirement(distribution, order);
}
