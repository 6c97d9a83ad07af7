import { filter } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import type { Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import type { Scalar } from '../../scalar/scalar.js';
import { isPartial, partition, reads } from '../expressions.js';

/** A plan, and conditions that are still to be applied to its rows. */
export interface Unfiltered {
  readonly plan: LogicalPlan;
  readonly conditions: readonly Scalar[];
}

/** Takes out of a plan the conditions on `outer` that can as well be applied above it. */
export function pullUpConditions(plan: LogicalPlan, outer: ColumnSet): Unfiltered {
  const unchanged = { plan, conditions: [] };
  if (!propertiesOf(plan).outer.intersects(outer)) return unchanged;
  switch (plan.kind) {
    case 'filter': {
      const input = pullUpConditions(plan.input, outer);
      const [pulled, kept] = partition(plan.conditions, (condition) => reads(condition, outer));
      return { plan: filter(input.plan, kept), conditions: [...input.conditions, ...pulled] };
    }
    case 'project': {
      if (plan.assignments.some(({ value }) => isPartial(value))) return unchanged;
      const input = pullUpConditions(plan.input, outer);
      return { plan: { ...plan, input: input.plan }, conditions: input.conditions };
    }
    case 'join':
      return plan.type === 'full' || plan.type === 'single' ? unchanged : pullUpFromJoin(plan, outer);
    default:
      return unchanged;
  }
}

function pullUpFromJoin(join: Join, outer: ColumnSet): Unfiltered {
  const left = pullUpConditions(join.left, outer);
  if (join.type !== 'inner') return { plan: { ...join, left: left.plan }, conditions: left.conditions };
  const right = pullUpConditions(join.right, outer);
  const [pulled, conditions] = partition(join.conditions, (condition) => reads(condition, outer));
  return {
    plan: { ...join, left: left.plan, right: right.plan, conditions },
    conditions: [...left.conditions, ...right.conditions, ...pulled],
  };
}
