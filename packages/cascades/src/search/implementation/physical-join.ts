import type { JoinType } from '../../algebra/logical-plan.js';
import type { JoinExpression } from '../../memo/expression.js';
import type { Group } from '../../memo/group.js';
import { acrossSides, type JoinPredicate, keyCondition, withoutKeys } from '../../memo/join-predicate.js';
import type { JoinKey, PhysicalJoinType, PhysicalOperator, RangeBound } from '../../plan/physical-plan.js';
import { sameKey } from '../../properties/distribution.js';
import type { Requirement } from '../../properties/requirement.js';
import { scalarKey } from '../../scalar/key.js';
import { columnsOf } from '../../scalar/traversal.js';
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

/** The types for which a streamed row without a match has no effect on the output. */
const DROPS_UNMATCHED = new Set<PhysicalJoinType>(['inner', 'semi', 'right', 'rightSemi', 'rightAnti']);
/** With a greater share of rows passing, a filter costs more than it saves. */
const MAX_FILTER_SHARE = 0.75;
/** A Bloom filter lets some rows through, and an estimate of almost none is seldom to be trusted. */
const MIN_FILTER_SHARE = 0.02;
/** Listing the keys of every pair of a large clique would take longer than the search. */
const MAX_FILTER_KEYS = 4;

/** One way to run a join. Most are only ever costed, so the details are built when they are read. */
export class PhysicalJoin extends PhysicalExpression {
  private knownFilterShare = -1;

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

  override get keyCount(): number {
    return this.join.keyCount;
  }

  override get filterShare(): number {
    if (this.knownFilterShare < 0) {
      const share = Math.min(this.matchedShare(), this.skipsFolders() ? MAX_FILTER_SHARE : 1);
      this.knownFilterShare = share <= MAX_FILTER_SHARE ? MIN_FILTER_SHARE + share : 1;
    }
    return this.knownFilterShare;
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

  private matchedShare(): number {
    const { operator, join, inputs } = this;
    if (operator !== 'HashJoin' && operator !== 'MergeJoin') return 1;
    if (join.isPlain) return this.goal.group.rows / inputs[0].rows;
    return DROPS_UNMATCHED.has(this.joinType) && join.keyCount <= MAX_FILTER_KEYS ? join.shareWithKeysIn(inputs[1]) : 1;
  }

  /** Estimates cannot tell which folders the keys fall in, but only a streamed input can skip any. */
  private skipsFolders(): boolean {
    const { partitionColumns } = this.goal.search.memo;
    if (partitionColumns.size === 0 || this.operator !== 'HashJoin' || !DROPS_UNMATCHED.has(this.joinType))
      return false;
    return this.oriented(this.join.predicate.keys).some(({ left }) =>
      columnsOf(left).some(({ id }) => partitionColumns.has(id)),
    );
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
