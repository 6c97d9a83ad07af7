import { exposeAs } from '../../algebra/builders.js';
import type { Arm, LogicalPlan, Share } from '../../algebra/logical-plan.js';
import { mapScalars, withField } from '../../algebra/map-scalars.js';
import { columnOf, inputsOf, mapInputs, scalarsOf, withPlan } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { isVolatile } from '../../functions/calls.js';
import type { Scalar } from '../../scalar/scalar.js';
import { containsScalar, mapOperands } from '../../scalar/traversal.js';
import { hasSubquery } from '../expressions.js';
import type { PlanRule } from '../rule.js';
import { withKeyOf } from './share-plan.js';

/** Copies stop at this many operators for one share, or a chain of shares that are each read twice would explode. */
const MAX_COPIED_OPERATORS = 500;
const MAX_COPIED_ROWS = 100;

/**
 *     WITH w AS (q) SELECT * FROM w  =>  SELECT * FROM (q)
 *
 * A definition that is read once, or costs no more than reading it back would, is better optimized where it is read.
 * One that is volatile or MATERIALIZED is still computed once, and one that is never read is dropped.
 */
export const inlineShares: PlanRule = {
  name: 'InlineShares',
  apply(root, context) {
    const readers = new Map<number, number>();
    visitOperators(root, (plan) => {
      if (plan.kind === 'sharedScan') readers.set(plan.id, (readers.get(plan.id) ?? 0) + 1);
    });
    const inlined = new Map<number, Arm>();
    const kept = new Map<number, Arm>();

    const inlineInScalar = (scalar: Scalar): Scalar =>
      mapOperands(scalar.kind === 'subquery' ? { ...scalar, plan: inline(scalar.plan) } : scalar, inlineInScalar);

    const inline = (plan: LogicalPlan): LogicalPlan => {
      if (plan.kind === 'share') {
        const definition = withPlan(plan.definition, inline(plan.definition.plan));
        (shouldInline(plan, definition.plan, readers.get(plan.id) ?? 0) ? inlined : kept).set(plan.id, definition);
        const body = inline(plan.body);
        if (inlined.has(plan.id)) context.fired(inlineShares);
        return inlined.has(plan.id) ? body : withField(withField(plan, 'definition', definition), 'body', body);
      }
      if (plan.kind !== 'sharedScan') return mapScalars(mapInputs(plan, inline), inlineInScalar);
      const stored = kept.get(plan.id);
      if (stored) return withKeyOf(stored, plan);
      const definition = inlined.get(plan.id);
      if (!definition) return plan;
      const arm = readers.get(plan.id) === 1 ? definition : copyArm(definition, context.ids);
      const columns = plan.columns.map(({ position }) => arm.columns[position]);
      return exposeAs({ plan: arm.plan, columns }, plan.columns.map(columnOf));
    };
    return inline(root);
  },
};

function shouldInline({ materialized }: Share, definition: LogicalPlan, readers: number): boolean {
  if (readers === 0) return true;
  if (materialized) return false;
  if (readers > 1 && materialized === undefined && !isCheap(definition)) return false;
  let size = 0;
  let varies = false;
  visitOperators(definition, (plan) => {
    size++;
    varies ||= scalarsOf(plan).some(isVolatile);
  });
  return !varies && (readers - 1) * size <= MAX_COPIED_OPERATORS;
}

function isCheap(plan: LogicalPlan): boolean {
  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return true;
    case 'values':
      return plan.rows.length <= MAX_COPIED_ROWS;
    case 'filter':
    case 'project':
      return !scalarsOf(plan).some(hasSubquery) && isCheap(plan.input);
    case 'unionAll':
      return plan.arms.every((arm) => isCheap(arm.plan));
    default:
      return false;
  }
}

/** Visits each operator, those of subqueries too. */
function visitOperators(plan: LogicalPlan, visit: (plan: LogicalPlan) => void): void {
  visit(plan);
  for (const input of inputsOf(plan)) visitOperators(input, visit);
  if (plan.kind !== 'filter' && plan.kind !== 'project' && plan.kind !== 'join') return;
  for (const scalar of scalarsOf(plan)) {
    containsScalar(scalar, (node) => {
      if (node.kind === 'subquery') visitOperators(node.plan, visit);
      return false;
    });
  }
}
