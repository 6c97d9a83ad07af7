import { emptyLike, padWithNulls, project } from '../../algebra/builders.js';
import type {
  Aggregate,
  Filter,
  Join,
  Limit,
  LogicalPlan,
  Project,
  Series,
  Window,
} from '../../algebra/logical-plan.js';
import { columnOf, outputColumns } from '../../algebra/plan-structure.js';
import { emptyValue } from '../../functions/aggregates.js';
import { FALSE } from '../../scalar/constant.js';
import { isConstant } from '../expressions.js';
import type { Rule } from '../rule.js';

export function isEmpty(plan: LogicalPlan): boolean {
  return plan.kind === 'values' && plan.rows.length === 0;
}

/**
 *     t WHERE FALSE  =>  no rows
 *     t LIMIT 0      =>  no rows
 */
const detectEmptyResult: Rule<Filter | Limit> = {
  name: 'DetectEmptyResult',
  on: ['filter', 'limit'],
  apply(plan) {
    const givesNothing =
      plan.kind === 'limit'
        ? plan.count === 0
        : plan.conditions.some((condition) => isConstant(condition) && condition.literal !== true);
    return givesNothing ? emptyLike(plan) : undefined;
  },
};

/**
 *     SELECT a + 1 FROM no rows     =>  no rows
 *     SELECT count(*) FROM no rows  =>  VALUES (0)
 *
 * Only an aggregate without keys makes a row out of none.
 */
const propagateEmptyInput: Rule<Filter | Project | Aggregate | Window | Limit | Series> = {
  name: 'PropagateEmptyInput',
  on: ['filter', 'project', 'aggregate', 'window', 'limit', 'series'],
  apply(plan) {
    if (!isEmpty(plan.input)) return undefined;
    if (plan.kind !== 'aggregate' || plan.keys.length > 0) return emptyLike(plan);
    return { kind: 'values', columns: plan.aggregates.map(columnOf), rows: [plan.aggregates.map(emptyValue)] };
  },
};

/**
 *     l JOIN no rows       =>  no rows
 *     l LEFT JOIN no rows  =>  SELECT l.*, NULL FROM l
 *
 * No row has a match, so the join gives just the rows that it keeps without one.
 */
const simplifyEmptyJoin: Rule<Join> = {
  name: 'SimplifyEmptyJoin',
  on: ['join'],
  apply(plan) {
    const { type, left, right, mark } = plan;
    if (isEmpty(left)) return type === 'full' ? padWithNulls(right, outputColumns(left)) : emptyLike(plan);
    if (!isEmpty(right)) return undefined;
    if (mark) return project(left, [{ column: mark.column, value: FALSE }]);
    if (type === 'inner' || type === 'semi') return emptyLike(plan);
    return type === 'anti' ? left : padWithNulls(left, outputColumns(right));
  },
};

export const EMPTY_RULES: readonly Rule[] = [detectEmptyResult, propagateEmptyInput, simplifyEmptyJoin];
