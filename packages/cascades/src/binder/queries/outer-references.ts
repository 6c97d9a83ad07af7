import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { mapInputs } from '../../algebra/plan-structure.js';
import type { AggregateCall, Column, ColumnId, FrameBound, Scalar, WindowCall } from '../../scalar/scalar.js';
import { mapOperands } from '../../scalar/traversal.js';

/** Replaces outer references, which stand only in expressions. */
export function substituteInPlan(root: LogicalPlan, replacements: ReadonlyMap<ColumnId, Column>): LogicalPlan {
  const inScalar = (scalar: Scalar): Scalar => {
    if (scalar.kind === 'column') return replacements.get(scalar.id) ?? scalar;
    return mapOperands(scalar.kind === 'subquery' ? { ...scalar, plan: inPlan(scalar.plan) } : scalar, inScalar);
  };
  const inBound = (bound: FrameBound): FrameBound =>
    bound.kind === 'offset' ? { ...bound, value: inScalar(bound.value) } : bound;
  const inCall = <Call extends AggregateCall | WindowCall>(call: Call): Call => ({
    ...call,
    args: call.args.map(inScalar),
    ...(call.filter && { filter: inScalar(call.filter) }),
    ...('frame' in call && {
      frame: { ...call.frame, start: inBound(call.frame.start), end: inBound(call.frame.end) },
    }),
  });
  const inPlan = (node: LogicalPlan): LogicalPlan => {
    const plan = mapInputs(node, inPlan);
    switch (plan.kind) {
      case 'values':
        return { ...plan, rows: plan.rows.map((row) => row.map(inScalar)) };
      case 'series':
        return { ...plan, count: inScalar(plan.count) };
      case 'filter':
      case 'join':
        return { ...plan, conditions: plan.conditions.map(inScalar) };
      case 'project':
        return {
          ...plan,
          assignments: plan.assignments.map(({ column, value }) => ({ column, value: inScalar(value) })),
        };
      case 'aggregate':
      case 'groupingSets':
        return { ...plan, aggregates: plan.aggregates.map(inCall) };
      case 'window':
        return { ...plan, functions: plan.functions.map(inCall) };
      default:
        return plan;
    }
  };
  return inPlan(root);
}
