import { exposeAs } from '../../algebra/builders.js';
import type { Arm, LogicalPlan, Share } from '../../algebra/logical-plan.js';
import { mapScalars, withField } from '../../algebra/map-scalars.js';
import { columnOf, inputsOf, mapInputs, scalarsOf, withPlan } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { isVolatile } from '../../functions/calls.js';
import type { Scalar } from '../../scalar/scalar.js';
import { containsScalar, mapOperands } from '../../scalar/traversal.js';
import type { PlanRule, PlanRuleContext } from '../rule.js';
import { isCheap, withKeyOf } from './share-plan.js';

/** Copies stop at this many operators for one share, or a chain of shares that are each read twice would explode. */
const MAX_COPIED_OPERATORS = 500;
/** A deeper definition stays a share, so that a long chain of them does not become one very deep plan. */
const MAX_INLINED_DEPTH = 100;

/**
 *     WITH w AS (q) SELECT * FROM w  =>  SELECT * FROM (q)
 *
 * A definition that is read once, or costs no more than reading it back would, is better optimized where it is read.
 * One that is volatile or MATERIALIZED is still computed once, and one that is never read is dropped.
 */
export const inlineShares: PlanRule = {
  name: 'InlineShares',
  apply: (root, context) =>
    inlineChosenShares(
      root,
      context,
      inlineShares,
      ({ materialized }, definition, readers) => readers === 1 || materialized === false || isCheap(definition),
    ),
};

/** Inlines the shares that `isWanted` picks, where that is allowed and the copies are small enough. */
export function inlineChosenShares(
  root: LogicalPlan,
  context: PlanRuleContext,
  rule: PlanRule,
  isWanted: (share: Share, definition: LogicalPlan, readers: number) => boolean,
): LogicalPlan {
  const readers = new Map<number, number>();
  visitOperators(root, 1, (plan) => {
    if (plan.kind === 'sharedScan') readers.set(plan.id, (readers.get(plan.id) ?? 0) + 1);
  });
  const inlined = new Map<number, Arm>();
  const kept = new Map<number, Arm>();

  const inlineInScalar = (scalar: Scalar): Scalar =>
    mapOperands(scalar.kind === 'subquery' ? { ...scalar, plan: inline(scalar.plan) } : scalar, inlineInScalar);

  const inline = (plan: LogicalPlan): LogicalPlan => {
    if (plan.kind === 'share') {
      const definition = withPlan(plan.definition, inline(plan.definition.plan));
      const count = readers.get(plan.id) ?? 0;
      const isInlined =
        count === 0 || (isWanted(plan, definition.plan, count) && mayInline(plan, definition.plan, count));
      (isInlined ? inlined : kept).set(plan.id, definition);
      const body = inline(plan.body);
      if (inlined.has(plan.id)) context.fired(rule);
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
}

function mayInline({ materialized }: Share, definition: LogicalPlan, readers: number): boolean {
  if (materialized) return false;
  let size = 0;
  let deepest = 0;
  let varies = false;
  visitOperators(definition, 1, (plan, depth) => {
    size++;
    deepest = Math.max(deepest, depth);
    varies ||= scalarsOf(plan).some(isVolatile);
  });
  return !varies && deepest <= MAX_INLINED_DEPTH && (readers - 1) * size <= MAX_COPIED_OPERATORS;
}

/** Visits each operator, those of subqueries too. */
function visitOperators(plan: LogicalPlan, depth: number, visit: (plan: LogicalPlan, depth: number) => void): void {
  visit(plan, depth);
  for (const input of inputsOf(plan)) visitOperators(input, depth + 1, visit);
  if (plan.kind !== 'filter' && plan.kind !== 'project' && plan.kind !== 'join') return;
  for (const scalar of scalarsOf(plan)) {
    containsScalar(scalar, (node) => {
      if (node.kind === 'subquery') visitOperators(node.plan, depth + 1, visit);
      return false;
    });
  }
}
