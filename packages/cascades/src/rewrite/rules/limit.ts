import { project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Limit, LogicalPlan } from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { columnOf, keepsEveryLeftRow, withPlan } from '../../algebra/plan-structure.js';
import type { SortKey } from '../../scalar/scalar.js';
import { mapItems } from '../../scalar/traversal.js';
import type { Rule } from '../rule.js';

/** The most rows that a plan can give, as far as its limits and keys tell. */
function mostRows(plan: LogicalPlan): number {
  if (plan.kind === 'project') return mostRows(plan.input);
  if (plan.kind === 'share') return mostRows(plan.body);
  if (plan.kind === 'values') return plan.rows.length;
  if (plan.kind === 'limit') return Math.min(plan.count ?? Infinity, mostRows(plan.input));
  return propertiesOf(plan).atMostOneRow ? 1 : Infinity;
}

function isOrderedWithin({ orderBy }: Limit, input: LogicalPlan): boolean {
  return ColumnSet.of(orderBy.map(columnOf)).isSubsetOf(outputOf(input));
}

/** The rows of `input` that the limit can reach, those that it skips included. */
function firstRows(limit: Limit, input: LogicalPlan, orderBy: readonly SortKey[]): LogicalPlan {
  const count = limit.offset + (limit.count ?? Infinity);
  return count < mostRows(input) && Number.isSafeInteger(count)
    ? { kind: 'limit', input, orderBy, offset: 0, count }
    : input;
}

/**
 *     (q LIMIT 5) LIMIT 10  =>  q LIMIT 5
 *
 * It would keep every row. The order of a query's result is not the limit's to keep.
 */
const removeLimit: Rule<Limit> = {
  name: 'RemoveLimit',
  on: ['limit'],
  apply: ({ input, offset, count }) => (offset === 0 && mostRows(input) <= (count ?? Infinity) ? input : undefined),
};

/**
 *     (q ORDER BY a LIMIT 10 OFFSET 5) LIMIT 3 OFFSET 1  =>  q ORDER BY a LIMIT 3 OFFSET 6
 *
 * The outer limit asks for no order, or for one that the inner order satisfies.
 */
const mergeLimits: Rule<Limit> = {
  name: 'MergeLimits',
  on: ['limit'],
  apply({ input, orderBy, offset, count }) {
    if (input.kind !== 'limit' || !orderBy.every((key, index) => sameSortKey(key, input.orderBy.at(index))))
      return undefined;
    const merged = Math.min(count ?? Infinity, Math.max(0, (input.count ?? Infinity) - offset));
    return { ...input, offset: input.offset + offset, count: merged === Infinity ? null : merged };
  },
};

function sameSortKey(key: SortKey, other: SortKey | undefined): boolean {
  return (
    key.column.id === other?.column.id && key.descending === other.descending && key.nullsFirst === other.nullsFirst
  );
}

/**
 *     SELECT upper(b) FROM t ORDER BY a LIMIT 5  =>  SELECT upper(b) FROM (t ORDER BY a LIMIT 5)
 *
 * A projection keeps each row, so it need only be computed for those that are left.
 */
const pushLimitThroughProject: Rule<Limit> = {
  name: 'PushLimitThroughProject',
  on: ['limit'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'project' || !isOrderedWithin(plan, input.input)) return undefined;
    return project({ ...plan, input: input.input }, input.assignments);
  },
};

/**
 *     (WITH w AS (...) q) LIMIT 5  =>  WITH w AS (...) q LIMIT 5
 */
const pushLimitThroughShare: Rule<Limit> = {
  name: 'PushLimitThroughShare',
  on: ['limit'],
  apply: (plan) =>
    plan.input.kind === 'share' ? { ...plan.input, body: { ...plan, input: plan.input.body } } : undefined,
};

/**
 *     (q UNION ALL r) ORDER BY a LIMIT 5  =>  ((q ORDER BY a LIMIT 5) UNION ALL (r ORDER BY a LIMIT 5)) ORDER BY a LIMIT 5
 *
 * A row among the first of all is among the first of its arm.
 */
const pushLimitIntoUnion: Rule<Limit> = {
  name: 'PushLimitIntoUnion',
  on: ['limit'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'unionAll') return undefined;
    const positions = plan.orderBy.map((key) => input.columns.findIndex(({ id }) => id === key.column.id));
    const arms = mapItems(input.arms, (arm) => {
      const orderBy = plan.orderBy.map((key, index) => ({ ...key, column: arm.columns[positions[index]] }));
      return withPlan(arm, firstRows(plan, arm.plan, orderBy));
    });
    return arms === input.arms ? undefined : { ...plan, input: { ...input, arms } };
  },
};

/**
 *     l LEFT JOIN r ORDER BY l.a LIMIT 5  =>  (l ORDER BY a LIMIT 5) LEFT JOIN r ORDER BY l.a LIMIT 5
 *
 * Each left row gives at least one row, so the first left rows give enough.
 */
const pushLimitIntoJoin: Rule<Limit> = {
  name: 'PushLimitIntoJoin',
  on: ['limit'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'join' || !keepsEveryLeftRow(input.type)) return undefined;
    if (!isOrderedWithin(plan, input.left)) return undefined;
    const left = firstRows(plan, input.left, plan.orderBy);
    return left === input.left ? undefined : { ...plan, input: { ...input, left } };
  },
};

/**
 *     WITH RECURSIVE n AS (SELECT 1 AS i UNION ALL SELECT i + 1 FROM n) SELECT * FROM n LIMIT 5  =>  stop at 5 rows
 *
 * Rounds only add rows, so later ones are not needed. This is what ends a recursion that has no condition of its own.
 */
const pushLimitIntoRecursion: Rule<Limit> = {
  name: 'PushLimitIntoRecursion',
  on: ['limit'],
  apply(plan) {
    const { input, orderBy, offset, count } = plan;
    if (input.kind !== 'recursiveUnion' || orderBy.length > 0 || count === null) return undefined;
    const enoughRows = offset + count;
    if (enoughRows >= (input.enoughRows ?? Infinity) || !propertiesOf(input).outer.isEmpty) return undefined;
    return { ...plan, input: { ...input, enoughRows } };
  },
};

export const LIMIT_RULES: readonly Rule[] = [
  removeLimit,
  mergeLimits,
  pushLimitThroughProject,
  pushLimitThroughShare,
  pushLimitIntoUnion,
  pushLimitIntoJoin,
  pushLimitIntoRecursion,
];
