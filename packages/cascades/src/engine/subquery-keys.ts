import { distinctColumns } from '../algebra/builders.js';
import type { Join, LogicalPlan } from '../algebra/logical-plan.js';
import { outputOf } from '../algebra/logical-properties.js';
import { inputsOf, mapInputs } from '../algebra/plan-structure.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import { type Access, columnAt } from './table-access.js';

type AccessByTable = ReadonlyMap<string, Access>;

/**
 * Lets a subquery give a table its required key. A semi join can look up only its right side, and an inner join either.
 *
 *     FROM keyed WHERE id IN (SELECT x FROM t)   →   FROM keyed JOIN (SELECT DISTINCT x FROM t) ON id = x
 *
 * A row matches at most one of the distinct values, so none is repeated.
 */
export function withSubqueriesGivingKeys(root: LogicalPlan, access: AccessByTable): LogicalPlan {
  const visit = (original: LogicalPlan): LogicalPlan => {
    const plan = mapInputs(original, visit);
    return plan.kind === 'join' && plan.type === 'semi' ? (asInnerJoin(plan, access) ?? plan) : plan;
  };
  return access.size === 0 ? root : visit(root);
}

function asInnerJoin(join: Join, access: AccessByTable): Join | undefined {
  const pairs = join.conditions.flatMap((condition) => equalColumns(condition, join));
  if (pairs.length < join.conditions.length) return undefined;
  if (!pairs.some(({ left }) => isRequiredKey(left, join.left, access))) return undefined;
  const keys = distinctColumns(pairs.map(({ right }) => right));
  return { ...join, type: 'inner', right: { kind: 'aggregate', input: join.right, keys, aggregates: [] } };
}

function equalColumns(condition: Scalar, join: Join): { left: Column; right: Column }[] {
  if (condition.kind !== 'comparison' || condition.operator !== '=') return [];
  const sides = [condition.left, condition.right].filter((side) => side.kind === 'column');
  const [left, right] = [join.left, join.right].map((input) => sides.find(({ id }) => outputOf(input).has(id)));
  return left && right ? [{ left, right }] : [];
}

function isRequiredKey(column: Column, plan: LogicalPlan, access: AccessByTable): boolean {
  if (plan.kind !== 'scan') return inputsOf(plan).some((input) => isRequiredKey(column, input, access));
  const key = access.get(plan.table.name)?.requiredKey ?? [];
  return key.some((position) => columnAt(plan, position)?.id === column.id);
}
