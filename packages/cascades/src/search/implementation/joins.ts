import { propertiesOf } from '../../algebra/logical-properties.js';
import type { JoinExpression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import type { PhysicalJoinType } from '../../plan/physical-plan.js';
import { ascending, mapOrder, type Order, satisfiesOrder, UNORDERED } from '../../properties/order.js';
import { requirement } from '../../properties/requirement.js';
import type { Goal, ImplementationRule, SearchRule } from '../rule.js';
import { type InputDistributions, joinDistributions } from './join-distributions.js';
import { type JoinMethod, PhysicalJoin, rangesOn, SWAPPED_TYPES } from './physical-join.js';

/** For any join with an equality between its sides. */
export const hashJoin: ImplementationRule<JoinExpression> = {
  name: 'HashJoin',
  optional: true,
  implement(join, goal) {
    if (join.keyCount > 0) offerEitherWay('HashJoin', join, goal);
  },
};

/** For an equality of two columns that are stored in order, or of any two when hashing is not the choice. */
export const mergeJoin: ImplementationRule<JoinExpression> = {
  name: 'MergeJoin',
  optional: true,
  implement(join, goal) {
    const { type } = join;
    if (type !== 'full' && type !== 'single' && type !== 'mark' && mergeKey(join, goal))
      offerEitherWay('MergeJoin', join, goal);
  },
};

/** Lets a join hold the side that it preserves or tests, as `right`, `rightSemi` and `rightAnti` do. */
export const holdPreservedSide: SearchRule = { name: 'HoldPreservedSide', optional: true };

/** For inequalities, where hashing cannot be used. */
export const rangeJoin: ImplementationRule<JoinExpression> = {
  name: 'RangeJoin',
  optional: true,
  implement(join, goal) {
    if (!canHash(join, goal) || goal.search.isHinted('RangeJoin')) offerEitherWay('RangeJoin', join, goal);
  },
};

/**
 * For the joins that nothing else can run, and those with a side of at most one row. It does not compete elsewhere,
 * because it would win whenever a side is underestimated, and then take quadratic time.
 */
export const nestedLoopJoin: ImplementationRule<JoinExpression> = {
  name: 'NestedLoopJoin',
  optional: false,
  implement(join, goal) {
    if (goal.search.isHinted('NestedLoopJoin')) return offerEitherWay('NestedLoopJoin', join, goal);
    if (canHash(join, goal)) return;
    const { left, right, predicate } = join;
    const hasRange = goal.search.isEnabled(rangeJoin) && rangesOn(right, predicate).length > 0;
    if (!hasRange || isOneRow(left) || isOneRow(right)) offerEitherWay('NestedLoopJoin', join, goal);
  },
};

function canHash(join: JoinExpression, goal: Goal): boolean {
  return join.keyCount > 0 && goal.search.isEnabled(hashJoin);
}

function mergeKey(join: JoinExpression, goal: Goal): JoinExpression['sortedKey'] {
  // Merging on one of several keys compares all rows that agree on it, which may be nearly all pairs.
  if (canHash(join, goal) && !goal.search.isHinted('MergeJoin'))
    return join.keyCount === 1 ? join.sortedKey : undefined;
  if (join.sortedKey) return join.sortedKey;
  for (const { left, right, nulls } of join.predicate.keys) {
    if (nulls === 'reject' && left.kind === 'column' && right.kind === 'column') return { left, right };
  }
  return undefined;
}

function isOneRow(group: Group): boolean {
  return propertiesOf(group.plan).atMostOneRow;
}

/** Offers the smaller input first as the one held in memory, so that it wins ties. */
function offerEitherWay(method: JoinMethod, join: JoinExpression, goal: Goal): void {
  const placements = joinDistributions(join, goal);
  const isLeftSmaller = join.left.rows < join.right.rows;
  offerOneWay(method, join, isLeftSmaller, placements, goal);
  offerOneWay(method, join, !isLeftSmaller, placements, goal);
}

function offerOneWay(
  method: JoinMethod,
  join: JoinExpression,
  isSwapped: boolean,
  placements: readonly InputDistributions[],
  goal: Goal,
): void {
  const type = isSwapped ? SWAPPED_TYPES[join.type] : join.type;
  if (!type || (type !== join.type && !goal.search.isEnabled(holdPreservedSide))) return;
  const streamed = isSwapped ? join.right : join.left;
  const held = isSwapped ? join.left : join.right;
  let streamedOrder = orderKeptFrom(streamed, type, goal);
  let heldOrder = UNORDERED;
  if (!streamedOrder || (method === 'RangeJoin' && rangesOn(held, join.predicate).length === 0)) return;
  const merged = method === 'MergeJoin' && mergeKey(join, goal);
  if (merged) {
    const { left, right } = merged;
    const keyOrder = [ascending(isSwapped ? right : left)];
    if (!keepsOrder(type) || !satisfiesOrder(keyOrder, streamedOrder)) return;
    streamedOrder = keyOrder;
    heldOrder = [ascending(isSwapped ? left : right)];
  }
  const inputs = [streamed, held];
  for (const placement of placements) {
    const requirements = [
      requirement(placement[isSwapped ? 1 : 0], streamedOrder),
      requirement(placement[isSwapped ? 0 : 1], heldOrder),
    ];
    goal.offer(new PhysicalJoin(goal, method, type, join, inputs, requirements));
  }
}

function keepsOrder(type: PhysicalJoinType): boolean {
  return type !== 'full' && type !== 'right' && type !== 'rightSemi' && type !== 'rightAnti';
}

/** The order of the streamed input that gives the required one. Only an order that is stored is worth asking for. */
function orderKeptFrom(streamed: Group, type: PhysicalJoinType, { group, required }: Goal): Order | undefined {
  if (required.order.length === 0) return UNORDERED;
  if (!keepsOrder(type) || required.order[0].descending) return undefined;
  return mapOrder(required.order, (wanted) => {
    const column = group.equalColumnIn(streamed, wanted);
    return column && streamed.isStoredInOrder(column) ? column : undefined;
  });
}
