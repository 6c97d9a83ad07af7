import { aggregate, nullSafeEqualities } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Arm, Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { inputsOf, outputColumns, scalarsOf } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { isPartial } from '../expressions.js';
import { sharePlan, type SharedPlan } from '../shares/share-plan.js';
import { pullUpConditions } from './pull-up.js';
import { Unnester } from './unnester.js';

/** Turns a lateral join into an ordinary one, by the method of Neumann and Kemper ("Unnesting Arbitrary Queries"). */
export function unnestDependentJoin(plan: Join, ids: IdSource): LogicalPlan {
  const leftColumns = outputOf(plan.left);
  const { plan: right, conditions } = pullUpConditions(plan.right, leftColumns);
  return joinUnnested({ ...plan, right, conditions: [...conditions, ...plan.conditions] }, ids, (unnester) => unnester.unnest(right));
}

/** Joins the left side to what `unnest` makes of the right. The left is shared only if the domain is asked for. */
export function joinUnnested(plan: Join, ids: IdSource, unnest: (unnester: Unnester) => Arm): LogicalPlan {
  const { left, right } = plan;
  const outerIds = propertiesOf(right).outer.intersect(outputOf(left));
  const outer = outputColumns(left).filter((column) => outerIds.has(column.id));

  let shared: SharedPlan | undefined;
  const domain = (): Arm => {
    shared ??= sharePlan('outer', left, ids);
    return copyArm({ plan: aggregate(shared.reader, outer, []), columns: outer }, ids);
  };
  const unnested = unnest(new Unnester(outer, domain, toleratesExtraValues(right, outerIds), ids));
  const conditions = [...nullSafeEqualities(outer, unnested.columns, propertiesOf(left).notNull), ...plan.conditions];
  const ordinary = { ...plan, right: unnested.plan, conditions };
  return shared ? shared.around({ ...ordinary, left: shared.reader }) : ordinary;
}

/** Whether computing the plan for values that no left row has is only wasted work, and cannot fail or run forever. */
function toleratesExtraValues(plan: LogicalPlan, outer: ColumnSet): boolean {
  if (!propertiesOf(plan).outer.intersects(outer)) return true;
  if (plan.kind === 'recursiveUnion' || plan.kind === 'series') return false;
  if (plan.kind === 'join' && plan.type === 'single') return false;
  return !scalarsOf(plan).some(isPartial) && inputsOf(plan).every((input) => toleratesExtraValues(input, outer));
}
