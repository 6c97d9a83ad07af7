import { project } from '../../algebra/builders.js';
import type { Aggregate, LogicalPlan, Scan } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { mapAssignments, mapCall } from '../../algebra/map-scalars.js';
import { scalarsOf } from '../../algebra/plan-structure.js';
import { isVolatile } from '../../functions/calls.js';
import { scalarKey } from '../../scalar/key.js';
import type { AggregateCall, Column, ColumnId, Scalar } from '../../scalar/scalar.js';
import { substitute } from '../../scalar/traversal.js';

/** The input of one aggregate, widened so that a second aggregate can be computed from it too. */
export interface FusedInput {
  readonly input: LogicalPlan;
  /** The second aggregate's keys and calls, in terms of `input`. */
  readonly keys: readonly Column[];
  readonly aggregates: readonly AggregateCall[];
}

/** Succeeds when the two aggregates read the same rows, though perhaps different columns of them. */
export function fuseInputs(first: Aggregate, second: Aggregate): FusedInput | undefined {
  if (second.aggregates.some((call) => call.orderBy?.length)) return undefined;
  const fuser = new Fuser();
  const input = fuser.fuse(first.input, second.input);
  if (!input || !propertiesOf(input).outer.isEmpty) return undefined;
  return {
    input,
    keys: second.keys.map((key) => fuser.names.get(key.id) ?? key),
    aggregates: second.aggregates.map((call) => mapCall(call, fuser.translate)),
  };
}

/** Makes one plan with the columns of two that give the same rows. */
class Fuser {
  /** The columns of the second plan that the first has under another id. */
  readonly names = new Map<ColumnId, Column>();

  readonly translate = (scalar: Scalar): Scalar => substitute(scalar, this.names);

  fuse(first: LogicalPlan, second: LogicalPlan): LogicalPlan | undefined {
    if (second.kind === 'project') {
      const input = this.fuse(first, second.input);
      return input && project(input, mapAssignments(second.assignments, this.translate));
    }
    if (first.kind === 'project') {
      const input = this.fuse(first.input, second);
      return input && { ...first, input };
    }
    if (first.kind === 'scan' && second.kind === 'scan')
      return first.table === second.table ? this.fuseScans(first, second) : undefined;
    if (first.kind === 'filter' && second.kind === 'filter') {
      const input = this.fuse(first.input, second.input);
      return input && this.haveSameConditions(first, second) ? { ...first, input } : undefined;
    }
    if (first.kind !== 'join' || second.kind !== 'join' || first.type !== second.type || first.mark) return undefined;
    const left = this.fuse(first.left, second.left);
    const right = left && this.fuse(first.right, second.right);
    return right && this.haveSameConditions(first, second) ? { ...first, left, right } : undefined;
  }

  private fuseScans(first: Scan, second: Scan): Scan {
    const more = second.columns.filter(({ column, position }) => {
      const same = first.columns.find((source) => source.position === position);
      if (same) this.names.set(column.id, same.column);
      return !same;
    });
    return { ...first, columns: [...first.columns, ...more] };
  }

  private haveSameConditions(first: LogicalPlan, second: LogicalPlan): boolean {
    const [own, other] = [scalarsOf(first), scalarsOf(second)];
    if (own.length !== other.length || own.some(isVolatile)) return false;
    const keys = other.map((condition) => scalarKey(this.translate(condition))).sort();
    return own
      .map(scalarKey)
      .sort()
      .every((key, index) => key === keys[index]);
  }
}
