import type { AggregateCall, Assignment, FrameBound, Scalar, WindowCall } from '../scalar/scalar.js';
import { mapItems } from '../scalar/traversal.js';
import type { Join, LogicalPlan } from './logical-plan.js';

type Change = (scalar: Scalar) => Scalar;

/**
 * Changes each expression that the operator itself evaluates, and gives the same object if none changed.
 * Places that can hold only a column, such as keys, are left alone.
 */
export function mapScalars(plan: LogicalPlan, change: Change): LogicalPlan {
  switch (plan.kind) {
    case 'values':
      return withField(
        plan,
        'rows',
        mapItems(plan.rows, (row) => mapItems(row, change)),
      );
    case 'series':
      return withField(plan, 'count', change(plan.count));
    case 'filter':
      return withField(plan, 'conditions', mapItems(plan.conditions, change));
    case 'project':
      return withField(plan, 'assignments', mapAssignments(plan.assignments, change));
    case 'join':
      return mapJoinScalars(plan, change);
    case 'aggregate':
    case 'groupingSets':
      return withField(
        plan,
        'aggregates',
        mapItems(plan.aggregates, (call) => mapCall(call, change)),
      );
    case 'window':
      return withField(
        plan,
        'functions',
        mapItems(plan.functions, (call) => mapWindowCall(call, change)),
      );
    case 'scan':
    case 'limit':
    case 'unionAll':
    case 'setOperation':
    case 'share':
    case 'sharedScan':
    case 'recursiveUnion':
      return plan;
  }
}

export function mapAssignments(assignments: readonly Assignment[], change: Change): readonly Assignment[] {
  return mapItems(assignments, (assignment) => withField(assignment, 'value', change(assignment.value)));
}

export function mapJoinScalars(join: Join, change: Change): Join {
  const changed = withField(join, 'conditions', mapItems(join.conditions, change));
  const { mark } = join;
  return mark?.test ? withField(changed, 'mark', withField(mark, 'test', change(mark.test))) : changed;
}

export function mapCall<Call extends AggregateCall | WindowCall>(call: Call, change: Change): Call {
  const args = mapItems(call.args, change);
  const filter = call.filter && change(call.filter);
  return args === call.args && filter === call.filter ? call : { ...call, args, ...(filter && { filter }) };
}

function mapWindowCall(call: WindowCall, change: Change): WindowCall {
  const mapBound = (bound: FrameBound): FrameBound =>
    bound.kind === 'offset' ? withField(bound, 'value', change(bound.value)) : bound;
  const frame = withField(withField(call.frame, 'start', mapBound(call.frame.start)), 'end', mapBound(call.frame.end));
  return withField(mapCall(call, change), 'frame', frame);
}

/** A copy with one field changed, or the node itself if the field has that value. */
export function withField<Node extends object, Field extends keyof Node>(
  node: Node,
  field: Field,
  value: Node[Field],
): Node {
  if (node[field] === value) return node;
  const copy = { ...node };
  copy[field] = value;
  return copy;
}
