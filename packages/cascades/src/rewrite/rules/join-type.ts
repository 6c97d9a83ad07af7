import { filter, join, project } from '../../algebra/builders.js';
import { ColumnSet } from '../../algebra/column-set.js';
import { matchesAtMostOne } from '../../algebra/derive-dependencies.js';
import type { Filter, Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { isNeverNull, nullRejectedColumns, rejectsNulls, strictColumns } from '../../algebra/nullability.js';
import { mapInputs } from '../../algebra/plan-structure.js';
import { FALSE, TRUE } from '../../scalar/constant.js';
import { and, not } from '../../scalar/logic.js';
import type { Scalar } from '../../scalar/scalar.js';
import { conjunctsOf, partition } from '../expressions.js';
import type { Rule } from '../rule.js';
import { hasExactlyOneRow } from '../subqueries/hoister.js';
import { dropsUnmatchedLeft } from './join.js';

/**
 *     l LEFT JOIN r WHERE r.a > 5               =>  l JOIN r WHERE r.a > 5
 *     (l FULL JOIN r) JOIN t ON t.a = l.a       =>  (l LEFT JOIN r) JOIN t ON t.a = l.a
 *
 * The rows that the outer join pads with NULLs fail a condition above it.
 */
const simplifyOuterJoin: Rule<Filter | Join> = {
  name: 'SimplifyOuterJoin',
  on: ['filter', 'join'],
  apply(plan) {
    if (plan.conditions.length === 0 || (plan.kind === 'join' && plan.type === 'full')) return undefined;
    const simplified = mapInputs(plan, (input) => {
      const isPreserved = plan.kind === 'join' && input === plan.left && !dropsUnmatchedLeft(plan);
      return isPreserved ? input : dropPaddedRows(input, plan.conditions);
    });
    return simplified === plan ? undefined : simplified;
  },
};

/** Strengthens the outer joins in a plan, of whose rows only those that meet the conditions matter. */
function dropPaddedRows(plan: LogicalPlan, conditions: readonly Scalar[]): LogicalPlan {
  if (!propertiesOf(plan).hasOuterJoin) return plan;
  const rejects = (columns: ColumnSet): boolean => conditions.some((condition) => rejectsNulls(condition, columns));
  return dropRowsWithNulls(plan, rejects);
}

/** `rejects` says whether a row that is NULL in all of some columns does not matter. */
function dropRowsWithNulls(plan: LogicalPlan, rejects: (columns: ColumnSet) => boolean): LogicalPlan {
  const { hasOuterJoin, output } = propertiesOf(plan);
  if (!hasOuterJoin || !rejects(output)) return plan;
  switch (plan.kind) {
    case 'filter':
      return mapInputs(plan, (input) => dropRowsWithNulls(input, rejects));
    case 'project': {
      const withComputed = (columns: ColumnSet): ColumnSet =>
        plan.assignments.reduce(
          (all, { column, value }) => (strictColumns(value).intersects(columns) ? all.with(column.id) : all),
          columns,
        );
      return mapInputs(plan, (input) => dropRowsWithNulls(input, (columns) => rejects(withComputed(columns))));
    }
    case 'aggregate':
      return mapInputs(plan, (input) => dropRowsWithNulls(input, (columns) => rejects(columns.intersect(output))));
    case 'join':
      return strengthenJoin(plan, rejects);
    default:
      return plan;
  }
}

function strengthenJoin(plan: Join, rejects: (columns: ColumnSet) => boolean): LogicalPlan {
  const { type, left, right, conditions } = plan;
  if (type === 'full') {
    if (rejects(outputOf(left))) return { ...plan, type: 'left' };
    return rejects(outputOf(right)) ? join('left', right, left, conditions) : plan;
  }
  if (type === 'left' && rejects(outputOf(right))) return { ...plan, type: 'inner' };
  return mapInputs(plan, (input) => (input === left || type === 'inner' ? dropRowsWithNulls(input, rejects) : input));
}

/**
 *     (SELECT name FROM r WHERE r.id = l.a)  =>  l LEFT JOIN r ON r.id = l.a
 *
 * A key leaves no second match to fail on.
 */
const convertSingleToLeftJoin: Rule<Join> = {
  name: 'ConvertSingleToLeftJoin',
  on: ['join'],
  apply: (plan) =>
    plan.type === 'single' && matchesAtMostOne(plan.conditions, propertiesOf(plan.right))
      ? { ...plan, type: 'left' }
      : undefined,
};

/**
 *     l LEFT JOIN (SELECT max(a) FROM r) ON TRUE  =>  l, (SELECT max(a) FROM r)
 *
 * Every left row has its match.
 */
const convertMatchedLeftJoin: Rule<Join> = {
  name: 'ConvertMatchedLeftJoin',
  on: ['join'],
  apply: (plan) =>
    plan.type === 'left' && plan.conditions.length === 0 && hasExactlyOneRow(plan.right)
      ? { ...plan, type: 'inner' }
      : undefined,
};

/**
 *     l.id IN (SELECT id FROM r)  =>  EXISTS (SELECT FROM r WHERE r.id = l.id)
 *
 * A test that is never NULL only says which rows match.
 */
const convertMarkTestToCondition: Rule<Join> = {
  name: 'ConvertMarkTestToCondition',
  on: ['join'],
  apply(plan) {
    const { mark, left, right } = plan;
    if (!mark?.test) return undefined;
    const notNull = ColumnSet.unionOf([
      propertiesOf(left).notNull,
      propertiesOf(right).notNull,
      nullRejectedColumns(plan.conditions),
    ]);
    const [twoValued, rest] = partition(conjunctsOf(mark.test), (part) => isNeverNull(part, notNull));
    if (twoValued.length === 0) return undefined;
    const { column } = mark;
    return {
      ...plan,
      conditions: [...plan.conditions, ...twoValued],
      mark: rest.length > 0 ? { column, test: and(rest) } : { column },
    };
  },
};

/**
 *     l MARK JOIN r WHERE mark      =>  l SEMI JOIN r
 *     l MARK JOIN r WHERE NOT mark  =>  l ANTI JOIN r
 *
 * The second needs a mark that is never NULL: `NOT IN` drops a row whose mark is, and an anti join would keep it.
 */
const convertMarkJoin: Rule<Filter> = {
  name: 'ConvertMarkJoin',
  on: ['filter'],
  apply({ input, conditions }) {
    if (input.kind !== 'join' || !input.mark) return undefined;
    const { column, test } = input.mark;
    const isMark = (scalar: Scalar): boolean => scalar.kind === 'column' && scalar.id === column.id;
    const type = conditions.some(isMark)
      ? 'semi'
      : !test && conditions.some((condition) => isMark(not(condition))) && 'anti';
    if (!type) return undefined;
    const converted = join(type, input.left, input.right, test ? [...input.conditions, test] : input.conditions);
    return filter(project(converted, [{ column, value: type === 'semi' ? TRUE : FALSE }]), conditions);
  },
};

export const JOIN_TYPE_RULES: readonly Rule[] = [
  simplifyOuterJoin,
  convertSingleToLeftJoin,
  convertMatchedLeftJoin,
  convertMarkTestToCondition,
  convertMarkJoin,
];
