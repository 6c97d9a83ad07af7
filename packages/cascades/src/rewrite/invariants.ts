import { ColumnSet } from '../algebra/column-set.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../algebra/logical-properties.js';
import { inputsOf, ownColumns, scalarsOf } from '../algebra/plan-structure.js';
import { PlanisphereError } from '../errors.js';
import type { ColumnId } from '../scalar/scalar.js';
import { hasSubquery } from './expressions.js';
import type { NamedRule } from './rule.js';

/** Fails, naming the rule, unless its result can stand where the operator stood. */
export function checkReplacement(rule: NamedRule, before: LogicalPlan, after: LogicalPlan, isCustom: boolean): void {
  const fault =
    (typeof after.kind !== 'string' && 'is not a logical plan') ||
    (!outputOf(before).isSubsetOf(outputOf(after)) && 'lost an output column') ||
    (!propertiesOf(after).outer.isSubsetOf(propertiesOf(before).outer) && 'reads a column that is out of scope') ||
    definitionFault(after, new Set());
  if (fault)
    throw new PlanisphereError(
      isCustom ? 'INVALID_ARGUMENT' : 'INTERNAL',
      `the result of the rule ${rule.name} ${fault}`,
    );
}

/** Fails unless the plan is one that the search accepts. */
export function checkRewritten(plan: LogicalPlan, needed: ColumnSet): void {
  const fault =
    (!needed.isSubsetOf(outputOf(plan)) && 'lost an output column') ||
    definitionFault(plan, new Set()) ||
    leftoverFault(plan);
  if (fault) throw new PlanisphereError('INTERNAL', `the rewritten plan ${fault}`);
}

function definitionFault(plan: LogicalPlan, defined: Set<ColumnId>): string | undefined {
  const keys = ColumnSet.of(plan.kind === 'aggregate' ? plan.keys : []);
  for (const { id, name } of ownColumns(plan)) {
    if (keys.has(id)) continue;
    if (defined.has(id)) return `defines the column ${name} twice`;
    defined.add(id);
  }
  return inputsOf(plan)
    .map((input) => definitionFault(input, defined))
    .find(Boolean);
}

function leftoverFault(plan: LogicalPlan): string | undefined {
  if (plan.kind === 'groupingSets' || plan.kind === 'setOperation') return `still has a ${plan.kind} operator`;
  if (scalarsOf(plan).some(hasSubquery)) return 'still has a subquery';
  if (!propertiesOf(plan).outer.isEmpty) return 'still has an outer reference';
  return inputsOf(plan).map(leftoverFault).find(Boolean);
}
