import type { AggregateCall, Column, Scalar, WindowCall } from '../scalar/scalar.js';
import { mapItems } from '../scalar/traversal.js';
import type { Arm, Join, JoinType, LogicalPlan } from './logical-plan.js';

const NO_INPUTS: readonly LogicalPlan[] = [];

/** The operators directly beneath; a share's are its definition and its body. Subqueries are not among them. */
export function inputsOf(plan: LogicalPlan): readonly LogicalPlan[] {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'sharedScan':
      return NO_INPUTS;
    case 'series':
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'groupingSets':
    case 'window':
    case 'limit':
      return [plan.input];
    case 'join':
      return [plan.left, plan.right];
    case 'unionAll':
      return plan.arms.map((arm) => arm.plan);
    case 'setOperation':
      return [plan.left.plan, plan.right.plan];
    case 'share':
      return [plan.definition.plan, plan.body];
    case 'recursiveUnion':
      return [plan.anchor.plan, plan.step.plan];
  }
}

/** Replaces each input, in the order of `inputsOf`. Gives the same object if none changed. */
export function mapInputs(plan: LogicalPlan, replace: (input: LogicalPlan) => LogicalPlan): LogicalPlan {
  switch (plan.kind) {
    case 'scan':
    case 'values':
    case 'sharedScan':
      return plan;
    case 'series':
    case 'filter':
    case 'project':
    case 'aggregate':
    case 'groupingSets':
    case 'window':
    case 'limit': {
      const input = replace(plan.input);
      return input === plan.input ? plan : { ...plan, input };
    }
    case 'join': {
      const left = replace(plan.left);
      const right = replace(plan.right);
      return left === plan.left && right === plan.right ? plan : { ...plan, left, right };
    }
    case 'unionAll': {
      const arms = mapItems(plan.arms, (arm) => withPlan(arm, replace(arm.plan)));
      return arms === plan.arms ? plan : { ...plan, arms };
    }
    case 'setOperation': {
      const left = withPlan(plan.left, replace(plan.left.plan));
      const right = withPlan(plan.right, replace(plan.right.plan));
      return left === plan.left && right === plan.right ? plan : { ...plan, left, right };
    }
    case 'share': {
      const definition = withPlan(plan.definition, replace(plan.definition.plan));
      const body = replace(plan.body);
      return definition === plan.definition && body === plan.body ? plan : { ...plan, definition, body };
    }
    case 'recursiveUnion': {
      const anchor = withPlan(plan.anchor, replace(plan.anchor.plan));
      const step = withPlan(plan.step, replace(plan.step.plan));
      return anchor === plan.anchor && step === plan.step ? plan : { ...plan, anchor, step };
    }
  }
}

export function withPlan(arm: Arm, plan: LogicalPlan): Arm {
  return plan === arm.plan ? arm : { plan, columns: arm.columns };
}

/** Whether a join's rows carry the right side's columns. */
export function keepsRightColumns(type: JoinType): boolean {
  return type !== 'semi' && type !== 'anti' && type !== 'mark';
}

/** Whether a join gives at least one row for each left row, and no others. */
export function keepsEveryLeftRow(type: JoinType): boolean {
  return type === 'left' || type === 'single' || type === 'mark';
}

/** The inputs whose columns pass through the operator, by position in `inputsOf`. */
export function passesThrough(plan: LogicalPlan, position: number): boolean {
  switch (plan.kind) {
    case 'series':
    case 'filter':
    case 'project':
    case 'window':
    case 'limit':
      return true;
    case 'join':
      return position === 0 || keepsRightColumns(plan.type);
    case 'share':
      return position === 1;
    default:
      return false;
  }
}

/** The output columns other than those that pass through: the new ones, and an aggregate's keys. */
export function ownColumns(plan: LogicalPlan): readonly Column[] {
  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return plan.columns.map(columnOf);
    case 'values':
    case 'unionAll':
    case 'setOperation':
    case 'recursiveUnion':
      return plan.columns;
    case 'series':
      return [plan.index];
    case 'project':
      return plan.assignments.map(columnOf);
    case 'join':
      return plan.mark ? [plan.mark.column] : [];
    case 'aggregate':
      return plan.keys.concat(plan.aggregates.map(columnOf));
    case 'groupingSets':
      return [...plan.keys.map((key) => key.output), plan.setIndex, ...plan.aggregates.map(columnOf)];
    case 'window':
      return plan.functions.map(columnOf);
    case 'filter':
    case 'limit':
    case 'share':
      return [];
  }
}

export function columnOf(holder: { readonly column: Column }): Column {
  return holder.column;
}

/** Every column that the plan gives. */
export function outputColumns(plan: LogicalPlan): Column[] {
  const columns: Column[] = [];
  const collect = (node: LogicalPlan): void => {
    inputsOf(node).forEach((input, position) => passesThrough(node, position) && collect(input));
    for (const column of ownColumns(node)) columns.push(column);
  };
  collect(plan);
  return columns;
}

/** Every expression that the operator itself evaluates, and every column that it reads by name. */
export function scalarsOf(plan: LogicalPlan): readonly Scalar[] {
  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return [];
    case 'values':
      return plan.rows.flat();
    case 'series':
      return [plan.count];
    case 'filter':
      return plan.conditions;
    case 'project':
      return plan.assignments.map((assignment) => assignment.value);
    case 'join':
      return joinScalars(plan);
    case 'aggregate':
      return [...plan.keys, ...plan.aggregates.flatMap(aggregateScalars)];
    case 'groupingSets':
      return [...plan.keys.map((key) => key.input), ...plan.aggregates.flatMap(aggregateScalars)];
    case 'window':
      return [...plan.partitionBy, ...plan.orderBy.map(columnOf), ...plan.functions.flatMap(windowScalars)];
    case 'limit':
      return plan.orderBy.map(columnOf);
    case 'unionAll':
      return plan.arms.flatMap((arm) => arm.columns);
    case 'setOperation':
      return [...plan.left.columns, ...plan.right.columns];
    case 'share':
      return plan.definition.columns;
    case 'recursiveUnion':
      return [...plan.anchor.columns, ...plan.step.columns];
  }
}

function joinScalars(join: Join): readonly Scalar[] {
  return join.mark?.test ? [...join.conditions, join.mark.test] : join.conditions;
}

export function aggregateScalars({ args, filter, orderBy }: AggregateCall): readonly Scalar[] {
  if (!filter && !orderBy) return args;
  return [...args, ...(filter ? [filter] : []), ...(orderBy?.map(columnOf) ?? [])];
}

export function windowScalars({ args, filter, frame }: WindowCall): readonly Scalar[] {
  const offsets = [frame.start, frame.end].flatMap((bound) => (bound.kind === 'offset' ? [bound.value] : []));
  return [...args, ...(filter ? [filter] : []), ...offsets];
}
