import { filter, join, oneRow, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import type { Filter, LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns, outputOf } from '../../algebra/logical-properties.js';
import { isVolatile } from '../../functions/calls.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { Inliner, mergeConditions, partition, reads, replacing } from '../expressions.js';
import type { Rule } from '../rule.js';

/** Moves the conditions that can move to where `place` puts them. A volatile one stays where it was written. */
function push(
  plan: Filter,
  canMove: (condition: Scalar) => boolean,
  place: (moved: readonly Scalar[]) => LogicalPlan,
): LogicalPlan | undefined {
  const [moved, kept] = partition(plan.conditions, (condition) => canMove(condition) && !isVolatile(condition));
  return moved.length === 0 ? undefined : filter(place(moved), kept);
}

/**
 *     (t WHERE p) WHERE q  =>  t WHERE p AND q
 */
const mergeFilters: Rule<Filter> = {
  name: 'MergeFilters',
  on: ['filter'],
  apply: ({ input, conditions }) =>
    input.kind === 'filter' ? filter(input.input, mergeConditions(input.conditions, conditions)) : undefined,
};

/**
 *     (SELECT a + 1 AS b FROM t) WHERE b > 5  =>  SELECT a + 1 AS b FROM t WHERE a + 1 > 5
 *
 * A condition on `1 / a` stays above, since the projection may be what keeps the zeros from it.
 */
const pushFilterThroughProject: Rule<Filter> = {
  name: 'PushFilterThroughProject',
  on: ['filter'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'project') return undefined;
    const { accepts, inline } = new Inliner(input.assignments);
    return push(plan, accepts, (moved) => project(filter(input.input, moved.map(inline)), input.assignments));
  },
};

/**
 *     l JOIN r WHERE p            =>  l JOIN r ON p
 *     l LEFT JOIN r WHERE l.a > 5  =>  (l WHERE a > 5) LEFT JOIN r
 *
 * Every join but a full one passes on the values of the left rows as they are.
 */
const pushFilterIntoJoin: Rule<Filter> = {
  name: 'PushFilterIntoJoin',
  on: ['filter'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'join' || input.type === 'full') return undefined;
    if (input.type === 'inner') {
      return push(
        plan,
        () => true,
        (moved) => ({ ...input, conditions: mergeConditions(input.conditions, moved) }),
      );
    }
    const added = outputOf(input).minus(outputOf(input.left));
    return push(
      plan,
      (condition) => !reads(condition, added),
      (moved) => ({ ...input, left: filter(input.left, moved) }),
    );
  },
};

/** Pushes the conditions that keep or drop whole groups, because they read only what the rows are grouped on. */
function pushOnKeys(
  plan: Filter,
  input: LogicalPlan & { readonly input: LogicalPlan },
  keys: readonly Column[],
): LogicalPlan | undefined {
  const others = outputOf(input).minus(ColumnSet.of(keys));
  return push(
    plan,
    (condition) => !reads(condition, others),
    (moved) => ({ ...input, input: filter(input.input, moved) }),
  );
}

/**
 *     GROUP BY a HAVING a > 5  =>  WHERE a > 5 GROUP BY a
 *
 * Not without keys: that aggregate gives a row even when its input has none.
 */
const pushFilterThroughAggregate: Rule<Filter> = {
  name: 'PushFilterThroughAggregate',
  on: ['filter'],
  apply: (plan) =>
    plan.input.kind === 'aggregate' && plan.input.keys.length > 0
      ? pushOnKeys(plan, plan.input, plan.input.keys)
      : undefined,
};

/**
 *     (SELECT a, rank() OVER (PARTITION BY a) FROM t) WHERE a > 5  =>  ... FROM t WHERE a > 5
 *
 * A partition's results do not depend on the other partitions.
 */
const pushFilterThroughWindow: Rule<Filter> = {
  name: 'PushFilterThroughWindow',
  on: ['filter'],
  apply: (plan) => (plan.input.kind === 'window' ? pushOnKeys(plan, plan.input, plan.input.partitionBy) : undefined),
};

/**
 *     t, generate_series(1, t.n) WHERE t.a > 5  =>  (t WHERE a > 5), generate_series(1, t.n)
 *
 * The copies of a row differ only in their index.
 */
const pushFilterThroughSeries: Rule<Filter> = {
  name: 'PushFilterThroughSeries',
  on: ['filter'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'series') return undefined;
    return push(
      plan,
      (condition) => !freeColumns(condition).has(input.index.id),
      (moved) => ({ ...input, input: filter(input.input, moved) }),
    );
  },
};

/**
 *     (q UNION ALL r) WHERE p  =>  (q WHERE p) UNION ALL (r WHERE p)
 */
const pushFilterIntoUnion: Rule<Filter> = {
  name: 'PushFilterIntoUnion',
  on: ['filter'],
  apply(plan) {
    const { input } = plan;
    if (input.kind !== 'unionAll') return undefined;
    return push(
      plan,
      () => true,
      (moved) => ({
        ...input,
        arms: input.arms.map((arm) => ({
          ...arm,
          plan: filter(arm.plan, moved.map(replacing(input.columns, arm.columns))),
        })),
      }),
    );
  },
};

/**
 *     (WITH w AS (...) q) WHERE p  =>  WITH w AS (...) q WHERE p
 */
const pushFilterThroughShare: Rule<Filter> = {
  name: 'PushFilterThroughShare',
  on: ['filter'],
  apply: ({ input, conditions }) =>
    input.kind === 'share' ? { ...input, body: filter(input.body, conditions) } : undefined,
};

/**
 *     l SINGLE JOIN r WHERE l.a = r.b  =>  l JOIN (VALUES () SINGLE JOIN r) ON l.a = r.b
 *
 * An uncorrelated subquery has one value. Counting its rows apart leaves an inner join, which can go anywhere.
 */
const isolateSingleRowCheck: Rule<Filter> = {
  name: 'IsolateSingleRowCheck',
  on: ['filter'],
  apply({ input, conditions }) {
    if (input.kind !== 'join' || input.type !== 'single' || input.conditions.length > 0) return undefined;
    if (input.left.kind === 'values') return undefined;
    return filter(join('inner', input.left, join('single', oneRow(), input.right, []), []), conditions);
  },
};

export const FILTER_RULES: readonly Rule[] = [
  mergeFilters,
  pushFilterThroughProject,
  pushFilterIntoJoin,
  pushFilterThroughAggregate,
  pushFilterThroughWindow,
  pushFilterThroughSeries,
  pushFilterIntoUnion,
  pushFilterThroughShare,
  isolateSingleRowCheck,
];
