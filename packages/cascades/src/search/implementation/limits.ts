import type { LimitExpression } from '../../memo/expression.js';
import { satisfiesOrder } from '../../properties/order.js';
import { requirement } from '../../properties/requirement.js';
import { offerOver } from '../physical-expression.js';
import type { Goal, ImplementationRule } from '../rule.js';

/** Keeps the first rows of unordered input as it goes, without sorting the rest. */
export const topN: ImplementationRule<LimitExpression> = {
  name: 'TopN',
  optional: true,
  implement(limit, goal) {
    const { input, orderBy, offset, count } = limit;
    if (count === null || orderBy.length === 0 || !canMeet(limit, goal)) return;
    offerOver(goal, { operator: 'TopN', orderBy, offset, count }, input, requirement(goal.required.distribution));
  },
};

/** Slices input that is already in order. */
export const limit: ImplementationRule<LimitExpression> = {
  name: 'Limit',
  optional: false,
  implement(limit, goal) {
    const { input, orderBy, offset, count } = limit;
    if (!canMeet(limit, goal)) return;
    offerOver(goal, { operator: 'Limit', offset, count }, input, requirement(goal.required.distribution, orderBy));
  },
};

function canMeet({ phase, orderBy }: LimitExpression, { required }: Goal): boolean {
  const distribution = phase === 'local' ? 'arbitrary' : 'single';
  return required.distribution.kind === distribution && satisfiesOrder(orderBy, required.order);
}
