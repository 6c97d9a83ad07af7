import { filter, join, padWithNulls } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Filter, Join, LogicalPlan, Project } from '../../algebra/logical-plan.js';
import { outputOf } from '../../algebra/logical-properties.js';
import { mapAssignments } from '../../algebra/map-scalars.js';
import { outputColumns } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import type { Scalar } from '../../scalar/scalar.js';
import { mapOperands } from '../../scalar/traversal.js';
import { hasSubquery, partition, reads } from '../expressions.js';
import type { Rule } from '../rule.js';
import { sharePlan } from '../shares/share-plan.js';
import { Hoister } from './hoister.js';

/**
 *     WHERE p AND EXISTS (q)    =>  (... WHERE p) SEMI JOIN LATERAL q
 *     WHERE a > (q) OR p        =>  ... SINGLE JOIN LATERAL q WHERE a > q.value OR p
 *
 * A filter keeps a row only on TRUE, so a test that is a whole condition needs no column for its result.
 */
const hoistFilterSubqueries: Rule<Filter> = {
  name: 'HoistFilterSubqueries',
  required: true,
  on: ['filter'],
  apply({ input, conditions }, { ids }) {
    if (!conditions.some(hasSubquery)) return undefined;
    const [nested, plain] = partition(conditions, hasSubquery);
    return nested.reduce((plan, condition) => filterBySubquery(plan, condition, ids), filter(input, plain));
  },
};

function filterBySubquery(input: LogicalPlan, condition: Scalar, ids: IdSource): LogicalPlan {
  if (condition.kind === 'subquery' && condition.mode !== 'scalar') {
    return join('semi', input, condition.plan, [condition.body]);
  }
  if (condition.kind === 'not' && condition.operand.kind === 'subquery' && condition.operand.mode === 'exists') {
    return join('anti', input, condition.operand.plan, []);
  }
  const hoister = new Hoister(input, ids);
  const hoisted = hoister.hoist(condition);
  return filter(hoister.plan, [hoisted]);
}

/**
 *     SELECT (q), a IN (r) FROM t  =>  SELECT q.value, mark FROM t SINGLE JOIN LATERAL q MARK JOIN LATERAL r
 *
 * Both joins give each row of `t` exactly once.
 */
const hoistProjectSubqueries: Rule<Project> = {
  name: 'HoistProjectSubqueries',
  required: true,
  on: ['project'],
  apply(plan, { ids }) {
    if (!plan.assignments.some(({ value }) => hasSubquery(value))) return undefined;
    const hoister = new Hoister(plan.input, ids);
    const assignments = mapAssignments(plan.assignments, hoister.hoist);
    return { ...plan, input: hoister.plan, assignments };
  },
};

/**
 *     l JOIN r ON (q)       =>  l JOIN r WHERE (q)
 *     l LEFT JOIN r ON (q)  =>  l LEFT JOIN LATERAL (r WHERE (q))
 *
 * A subquery that reads one side only is computed on that side instead, which keeps the join an ordinary one.
 */
const hoistJoinSubqueries: Rule<Join> = {
  name: 'HoistJoinSubqueries',
  required: true,
  on: ['join'],
  apply(plan, { ids }) {
    if (!plan.conditions.some(hasSubquery)) return undefined;
    const [nested, conditions] = partition(plan.conditions, hasSubquery);
    if (plan.type === 'inner') return filter({ ...plan, conditions }, nested);
    const oneSided = hoistOneSided(plan, ids);
    if (oneSided) return oneSided;
    return plan.type === 'full' ? splitFullJoin(plan, ids) : { ...plan, right: filter(plan.right, nested), conditions };
  },
};

function hoistOneSided(plan: Join, ids: IdSource): Join | undefined {
  const sides: readonly [Hoister, ColumnSet][] = [
    [new Hoister(plan.left, ids), outputOf(plan.right)],
    [new Hoister(plan.right, ids), outputOf(plan.left)],
  ];
  const hoist = (scalar: Scalar): Scalar => {
    // CASE and COALESCE guard the subqueries in them, so they move whole or not at all.
    if (scalar.kind !== 'subquery' && scalar.kind !== 'case' && scalar.kind !== 'coalesce')
      return mapOperands(scalar, hoist);
    const side = sides.find(([, otherColumns]) => !reads(scalar, otherColumns));
    return side ? side[0].hoist(scalar) : scalar;
  };
  const conditions = plan.conditions.map(hoist);
  const [left, right] = sides.map(([hoister]) => hoister.plan);
  return left === plan.left && right === plan.right ? undefined : { ...plan, left, right, conditions };
}

/** A full join has no lateral form, but it is a left join together with the right rows that have no match. */
function splitFullJoin(plan: Join, ids: IdSource): LogicalPlan {
  const left = sharePlan('left', plan.left, ids);
  const right = sharePlan('right', plan.right, ids);
  const columns = outputColumns(plan);
  const matched = copyArm({ plan: join('left', left.reader, right.reader, plan.conditions), columns }, ids);
  const unmatched = copyArm(
    { plan: join('anti', right.reader, left.reader, plan.conditions), columns: outputColumns(plan.right) },
    ids,
  );
  const padding = outputColumns(plan.left).map((column) => ids.columnLike(column));
  const padded = { plan: padWithNulls(unmatched.plan, padding), columns: [...padding, ...unmatched.columns] };
  return left.around(right.around({ kind: 'unionAll', arms: [matched, padded], columns }));
}

export const HOISTING_RULES: readonly Rule[] = [hoistFilterSubqueries, hoistProjectSubqueries, hoistJoinSubqueries];
