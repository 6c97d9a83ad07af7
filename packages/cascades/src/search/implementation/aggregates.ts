import { WINDOW_FUNCTIONS } from '../../functions/library/windows.js';
import type { AggregateExpression, WindowExpression } from '../../memo/expression.js';
import { keepingGroupsWhole, type RequiredDistribution } from '../../properties/distribution.js';
import { ascending, type Order, satisfiesOrder } from '../../properties/order.js';
import { requirement } from '../../properties/requirement.js';
import type { Column, WindowCall } from '../../scalar/scalar.js';
import { offerOver } from '../physical-expression.js';
import type { Goal, ImplementationRule } from '../rule.js';

const MAX_OPEN_GROUPS = 100;

/** Takes its input in any order. An order on one of several keys, where it is there, keeps the table small. */
export const hashAggregate: ImplementationRule<AggregateExpression> = {
  name: 'HashAggregate',
  optional: false,
  implement(aggregate, goal) {
    const { input, keys, aggregates } = aggregate;
    const distribution = inputDistribution(aggregate, goal);
    if (!distribution || goal.required.order.length > 0) return;
    const details = { operator: 'HashAggregate', keys, aggregates } as const;
    offerOver(goal, details, input, requirement(distribution));
    const isClustering = (key: Column): boolean =>
      input.isStoredInOrder(key) && input.column(key).distinct * MAX_OPEN_GROUPS >= goal.group.rows;
    const sorted = keys.length > 1 && keys.find(isClustering);
    if (sorted) offerOver(goal, details, input, requirement(distribution, [ascending(sorted)]));
  },
};

/** Finishes each group as the next begins. It is considered where the keys are stored in order, or nothing can hash. */
export const streamAggregate: ImplementationRule<AggregateExpression> = {
  name: 'StreamAggregate',
  optional: true,
  implement(aggregate, goal) {
    const { input, keys, aggregates } = aggregate;
    const isInOrder = keys.length > 0 && keys.every((key) => input.isStoredInOrder(key));
    if (!isInOrder && goal.search.engineHas('HashAggregate')) return;
    const order = keys.map(ascending);
    const distribution = inputDistribution(aggregate, goal);
    if (!distribution || !satisfiesOrder(order, goal.required.order)) return;
    offerOver(goal, { operator: 'StreamAggregate', keys, aggregates }, input, requirement(distribution, order));
  },
};

function inputDistribution({ keys, phase }: AggregateExpression, goal: Goal): RequiredDistribution | undefined {
  const { distribution } = goal.required;
  if (phase !== 'local') return keepingGroupsWhole(keys, distribution);
  return distribution.kind === 'arbitrary' ? distribution : undefined;
}

/** Needs each window partition whole and sorted, and keeps that order. */
export const window: ImplementationRule<WindowExpression> = {
  name: 'Window',
  optional: false,
  implement({ input, partitionBy, orderBy, functions }, goal) {
    const distribution = keepingGroupsWhole(partitionBy, goal.required.distribution);
    const order = [...groupingOrder(partitionBy, goal.required.order), ...orderBy];
    if (!distribution || !satisfiesOrder(order, goal.required.order)) return;
    offerOver(goal, { operator: 'Window', partitionBy, orderBy, functions }, input, requirement(distribution, order));
  },
};

function aggregatesPartition({ name, frame: { start, end, exclude } }: WindowCall): boolean {
  const isAggregate = !WINDOW_FUNCTIONS.some((definition) => definition.name === name);
  return isAggregate && !exclude && start.kind === 'unbounded' && end.kind === 'unbounded';
}

/** Aggregates of whole partitions need no order: the rows are grouped, and each then looks its group up. */
export const hashWindow: ImplementationRule<WindowExpression> = {
  name: 'HashWindow',
  optional: true,
  implement({ input, partitionBy, orderBy, functions }, goal) {
    if (partitionBy.length === 0 || orderBy.length > 0 || !functions.every(aggregatesPartition)) return;
    const distribution = keepingGroupsWhole(partitionBy, goal.required.distribution);
    if (!distribution || goal.required.order.length > 0) return;
    offerOver(goal, { operator: 'HashWindow', partitionBy, orderBy, functions }, input, requirement(distribution));
  },
};

/** An order on the columns, in the directions that `wanted` has for them. */
function groupingOrder(columns: readonly Column[], wanted: Order): Order {
  return columns.map((column) => wanted.find((key) => key.column.id === column.id) ?? ascending(column));
}
