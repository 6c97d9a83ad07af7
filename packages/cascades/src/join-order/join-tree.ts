import type { ColumnSet } from '../algebra/column-set.js';
import type { Filter, Join, LogicalPlan } from '../algebra/logical-plan.js';
import { propertiesOf } from '../algebra/logical-properties.js';
import { isVolatile } from '../functions/calls.js';

/** Each outer, semi, anti or mark join may depend on all before it, so a longer chain of them is ordered in pieces. */
const MAX_DIRECTED_JOINS = 100;

/** A join or filter of the tree. Its left input has the leaves from `start` to `middle`, and its right those to `end`. */
export interface TreeOperator {
  readonly plan: Join | Filter;
  readonly start: number;
  readonly middle: number;
  readonly end: number;
}

/** The largest tree of joins that can be reordered together. */
export interface JoinTree {
  /** From left to right. */
  readonly leaves: readonly LogicalPlan[];
  /** Inputs before the operators that read them. */
  readonly operators: readonly TreeOperator[];
  /** The columns that the operators or anything above them read. */
  readonly needed: ColumnSet;
}

/** Whether the operator can trade places with joins above it. A full join cannot. */
export function isJoinTree(plan: LogicalPlan): plan is Join | Filter {
  if (plan.kind === 'join') return plan.type !== 'full';
  return plan.kind === 'filter' && isJoinTree(plan.input) && !plan.conditions.some(isVolatile);
}

/**
 * Nothing can enter or leave the right side of an outer, semi, anti or mark join, so that side is a leaf. The exception
 * is a left join beneath a left join, since the two may associate.
 */
export function flattenJoins(root: Join | Filter, neededAbove: ColumnSet): JoinTree {
  const leaves: LogicalPlan[] = [];
  const operators: TreeOperator[] = [];
  let needed = neededAbove;
  let directedJoins = 0;

  function visitInput(plan: LogicalPlan, admits: 'any' | 'leftJoins' | 'none'): void {
    const isAdmitted = admits === 'any' || (admits === 'leftJoins' && plan.kind === 'join' && plan.type === 'left');
    const isOneTooMany = plan.kind === 'join' && plan.type !== 'inner' && ++directedJoins >= MAX_DIRECTED_JOINS;
    if (isAdmitted && !isOneTooMany && isJoinTree(plan)) visit(plan, admits);
    else leaves.push(plan);
  }

  function visit(plan: Join | Filter, admits: 'any' | 'leftJoins'): void {
    const start = leaves.length;
    if (plan.kind === 'filter') visitInput(plan.input, admits);
    else visitInput(plan.left, plan.type === 'full' ? 'none' : admits);
    const middle = leaves.length;
    if (plan.kind === 'join') {
      visitInput(plan.right, plan.type === 'inner' ? 'any' : plan.type === 'left' ? 'leftJoins' : 'none');
    }
    operators.push({ plan, start, middle, end: leaves.length });
    needed = needed.union(propertiesOf(plan).reads);
  }

  visit(root, 'any');
  return { leaves, operators, needed };
}
