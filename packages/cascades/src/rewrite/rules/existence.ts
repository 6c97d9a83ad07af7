import { aggregate, project } from '../../algebra/builders.js';
import type { Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { freeColumns, outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { mapJoinScalars } from '../../algebra/map-scalars.js';
import { keepsRightColumns, scalarsOf } from '../../algebra/plan-structure.js';
import { isVolatile } from '../../functions/calls.js';
import { isNull } from '../../scalar/logic.js';
import { BOOLEAN } from '../../types/data-type.js';
import { reads } from '../expressions.js';
import type { Rule } from '../rule.js';

const ORDERINGS = new Set(['<', '<=', '>', '>=']);

/**
 *     EXISTS (q)  =>  EXISTS (q LIMIT 1)
 *
 * Without conditions, any right row is as good as all of them.
 */
const limitExistenceTest: Rule<Join> = {
  name: 'LimitExistenceTest',
  on: ['join'],
  apply(plan) {
    const { type, right, conditions, mark } = plan;
    const testsExistence = type === 'semi' || type === 'anti' || (type === 'mark' && !mark?.test);
    if (!testsExistence || conditions.length > 0 || propertiesOf(right).atMostOneRow) return undefined;
    return { ...plan, right: { kind: 'limit', input: right, orderBy: [], offset: 0, count: 1 } };
  },
};

/**
 *     l.a > ANY (SELECT b FROM r)  =>  l.a > ANY (SELECT min(b) FROM r GROUP BY b IS NULL)
 *
 * If any value passes, the most extreme one does. The second group keeps a NULL, which makes a failed test unknown.
 */
const reduceToExtremes: Rule<Join> = {
  name: 'ReduceToExtremes',
  on: ['join'],
  apply(plan, { ids }) {
    const { type, right } = plan;
    const [test, ...others] = keepsRightColumns(type) ? [] : scalarsOf(plan);
    if (test?.kind !== 'comparison' || others.length > 0 || !ORDERINGS.has(test.operator)) return undefined;
    const isOnLeft = reads(test.left, outputOf(right));
    const [value, bound] = isOnLeft ? [test.left, test.right] : [test.right, test.left];
    if (
      !reads(value, outputOf(right)) ||
      !freeColumns(value).isSubsetOf(outputOf(right)) ||
      reads(bound, outputOf(right))
    )
      return undefined;
    if (isVolatile(test) || isFewRows(right)) return undefined;

    const [missing, extreme] = [ids.column('missing', BOOLEAN), ids.column('extreme', value.type)];
    const name = test.operator.startsWith('>') === isOnLeft ? 'max' : 'min';
    const extremes = aggregate(
      project(right, [{ column: missing, value: isNull(value) }]),
      [missing],
      [{ column: extreme, name, args: [value], distinct: false }],
    );
    return { ...mapJoinScalars(plan, () => ({ ...test, [isOnLeft ? 'left' : 'right']: extreme })), right: extremes };
  },
};

function isFewRows(plan: LogicalPlan): boolean {
  if (propertiesOf(plan).atMostOneRow) return true;
  if (plan.kind === 'filter' || plan.kind === 'project') return isFewRows(plan.input);
  return plan.kind === 'aggregate' && plan.keys.every(({ type }) => type.kind === 'boolean');
}

export const EXISTENCE_RULES: readonly Rule[] = [limitExistenceTest, reduceToExtremes];
