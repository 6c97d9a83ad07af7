import type { JoinType } from '../../algebra/logical-plan.js';
import type { JoinExpression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import { acrossSides, type JoinPredicate, keyCondition, withoutKeys } from '../../memo/join-predicate.js';
import type { JoinKey, PhysicalJoinType, PhysicalOperator, RangeBound } from '../../plan/physical-plan.js';
import { sameKey } from '../../properties/distribution.js';
import type { Requirement } from '../../properties/requirement.js';
import { scalarKey } from '../../scalar/key.js';
import type { Scalar } from '../../scalar/scalar.js';
import { PhysicalExpression } from '../physical-expression.js';
import type { Goal } from '../rule.js';

export type JoinMethod = 'HashJoin' | 'MergeJoin' | 'RangeJoin' | 'NestedLoopJoin';

/** For each type, the physical one that holds the left input in memory. */
export const SWAPPED_TYPES: Readonly<Record<JoinType, PhysicalJoinType | undefined>> = {
  inner: 'inner',
  left: 'right',
  full: 'full',
  semi: 'rightSemi',
  anti: 'rightAnti',
  single: undefined,
  mark: undefined,
};

/** One way to run a join. Most are only ever costed, so the details are built when they are read. */
export class PhysicalJoin extends PhysicalExpression {
  constructor(
    readonly goal: Goal,
    readonly operator: JoinMethod,
    readonly joinType: PhysicalJoinType,
    private readonly join: JoinExpression,
    readonly inputs: readonly Group[],
    readonly requirements: readonly Requirement[],
  ) {
    super();
  }

  get details(): PhysicalOperator {
    const { operator, joinType: type, join } = this;
    const { predicate } = join;
    switch (operator) {
      case 'HashJoin': {
        const { keys, conditions, mark } = predicate;
        return { operator, type, keys: this.oriented(keys), conditions, ...(mark && { mark }) };
      }
      case 'MergeJoin': {
        const all = this.oriented(predicate.keys);
        const [left, right] = this.requirements.map(({ order }) => order[0].column);
        const keys = all
          .filter((key) => key.nulls === 'reject' && sameKey(key.left, left) && sameKey(key.right, right))
          .slice(0, 1);
        const others = all.filter((key) => key !== keys[0]).map(keyCondition);
        return { operator, type, keys, conditions: [...others, ...predicate.conditions] };
      }
      case 'RangeJoin':
        return {
          operator,
          type,
          ...rangesOn(this.inputs[1], predicate)[0],
          ...(predicate.mark && { mark: predicate.mark }),
        };
      case 'NestedLoopJoin':
        return { operator, type, ...withoutKeys(predicate) };
    }
  }

  private oriented(keys: readonly JoinKey[]): readonly JoinKey[] {
    if (this.inputs[0] === this.join.left) return keys;
    return keys.map(({ left, right, nulls }) => ({ left: right, right: left, nulls }));
  }
}

interface Range {
  readonly key: Scalar;
  readonly bounds: readonly RangeBound[];
  readonly conditions: readonly Scalar[];
}

/** The expressions of the held input that the other input's rows bound. Those bounded on both sides come first. */
export function rangesOn(held: Group, predicate: JoinPredicate): Range[] {
  const { conditions } = withoutKeys(predicate);
  const limits = conditions.flatMap((condition) => {
    const comparison = acrossSides(condition, (column) => held.produces(column));
    if (!comparison) return [];
    const { operator, left: key, right: value } = comparison;
    const isOrdering = operator === '<' || operator === '<=' || operator === '>' || operator === '>=';
    return isOrdering ? [{ condition, key, bound: { operator, value } }] : [];
  });
  const ranges = limits.map(({ key }): Range => {
    const own = limits.filter((limit) => scalarKey(limit.key) === scalarKey(key));
    const used = ['>', '<'].flatMap((side) => own.find(({ bound }) => bound.operator.startsWith(side)) ?? []);
    const rest = conditions.filter((condition) => !used.some((limit) => limit.condition === condition));
    return { key, bounds: used.map((limit) => limit.bound), conditions: rest };
  });
  return ranges.sort((a, b) => b.bounds.length - a.bounds.length);
}
