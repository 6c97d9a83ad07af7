import type { ColumnSet } from '../../algebra/column-set.js';
import { isEquality } from '../../algebra/derive-dependencies.js';
import type { Filter, Join } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { isNeverNull } from '../../algebra/nullability.js';
import { constantValue, FALSE, TRUE } from '../../scalar/constant.js';
import { compileScalar } from '../../scalar/compile.js';
import { isNull, not } from '../../scalar/logic.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { mapItems, mapOperands } from '../../scalar/traversal.js';
import { conjunctsOf, isConstant, isNullConstant } from '../expressions.js';
import type { Rule } from '../rule.js';
import { membershipOf } from '../scalar-rules/logic.js';

/**
 *     WHERE (p AND q) AND TRUE  =>  two conditions, p and q
 *
 * Each can then go its own way.
 */
const splitConditions: Rule<Filter | Join> = {
  name: 'SplitConditions',
  required: true,
  on: ['filter', 'join'],
  apply(plan) {
    const isTrue = (condition: Scalar): boolean => isConstant(condition) && condition.literal === true;
    if (!plan.conditions.some((condition) => condition.kind === 'and' || isTrue(condition))) {
      return plan.kind === 'filter' && plan.conditions.length === 0 ? plan.input : undefined;
    }
    return { ...plan, conditions: plan.conditions.flatMap(conjunctsOf).filter((condition) => !isTrue(condition)) };
  },
};

/**
 *     WHERE p OR NULL                      =>  WHERE p
 *     WHERE a = a                          =>  WHERE a IS NOT NULL
 *     WHERE id IS NOT NULL                 =>  WHERE TRUE
 *     WHERE a IS NOT DISTINCT FROM id      =>  WHERE a = id
 *
 * As a condition, NULL acts as FALSE. `id` stands for a column that holds no NULL.
 */
const simplifyConditions: Rule<Filter | Join> = {
  name: 'SimplifyConditions',
  on: ['filter', 'join'],
  apply(plan) {
    const notNull = (): ColumnSet =>
      plan.kind === 'filter'
        ? propertiesOf(plan.input).notNull
        : propertiesOf(plan.left).notNull.union(propertiesOf(plan.right).notNull);
    const conditions = mapItems(plan.conditions, (condition) => simplifyCondition(condition, notNull));
    return conditions === plan.conditions ? undefined : { ...plan, conditions };
  },
};

function simplifyCondition(condition: Scalar, notNull: () => ColumnSet): Scalar {
  if (condition.kind === 'and' || condition.kind === 'or') {
    return mapOperands(condition, (operand) => simplifyCondition(operand, notNull));
  }
  const isKnown = (scalar: Scalar): boolean => isNeverNull(scalar, notNull());
  const isKnownTest = (test: Scalar): boolean =>
    test.kind === 'isNull' && test.operand.kind === 'column' && isKnown(test.operand);
  if (isNullConstant(condition) || isKnownTest(condition)) return FALSE;
  if (condition.kind === 'not' && isKnownTest(condition.operand)) return TRUE;
  if (!isEquality(condition)) return condition;
  const { left, right, operator } = condition;
  if (left.kind === 'column' && right.kind === 'column' && left.id === right.id)
    return operator === '=' ? not(isNull(left)) : TRUE;
  return operator !== '=' && (isKnown(left) || isKnown(right)) ? { ...condition, operator: '=' } : condition;
}

/** The column that a condition compares with constants, as in `a < 5`, `a IN (1, 2)` and `a NOT IN (1, 2)`. */
export function testedColumn(condition: Scalar): Column | undefined {
  if (condition.kind === 'not') return condition.operand.kind === 'in' ? testedColumn(condition.operand) : undefined;
  if (condition.kind === 'in') return condition.operand.kind === 'column' ? condition.operand : undefined;
  if (condition.kind !== 'comparison' || condition.left.kind !== 'column') return undefined;
  return isConstant(condition.right) ? condition.left : undefined;
}

/**
 *     WHERE a IN (1, 2, 3) AND a > 2  =>  WHERE a IN (3)
 *
 * The column can take only the listed values, so the other tests of it can be tried on those.
 */
const narrowInList: Rule<Filter> = {
  name: 'NarrowInList',
  on: ['filter'],
  apply(plan) {
    const { conditions } = plan;
    if (conditions.length < 2 || plan.input.kind === 'join') return undefined;
    for (const list of conditions) {
      const column = testedColumn(list);
      const membership = column && membershipOf(list);
      if (!membership) continue;
      const others = conditions.filter((other) => other !== list && testedColumn(other)?.id === column.id);
      if (others.length === 0) continue;
      const tests = others.map((other) => compileScalar(other, () => 0));
      const values = membership.values.filter((value) => tests.every((test) => test([constantValue(value)]) === true));
      const narrowed: Scalar = { kind: 'in', operand: column, values, type: list.type };
      const replaced = new Set(others);
      return {
        ...plan,
        conditions: conditions
          .filter((other) => !replaced.has(other))
          .map((other) => (other === list ? narrowed : other)),
      };
    }
    return undefined;
  },
};

export const CONDITION_RULES: readonly Rule[] = [splitConditions, simplifyConditions, narrowInList];
