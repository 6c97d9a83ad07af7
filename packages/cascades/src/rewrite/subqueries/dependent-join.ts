import { aggregate, nullSafeEqualities } from '../../algebra/builders.js';
import type { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Arm, Join, LogicalPlan } from '../../algebra/logical-plan.js';
import { outputOf, propertiesOf } from '../../algebra/logical-properties.js';
import { inputsOf, keepsEveryLeftRow, mapInputs, outputColumns, scalarsOf } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { isPartial } from '../expressions.js';
import { isCheap, sharePlan, type SharedPlan } from '../shares/share-plan.js';
import { pullUpConditions } from './pull-up.js';
import { Unnester } from './unnester.js';

/** Turns a lateral join into an ordinary one, by the method of Neumann and Kemper ("Unnesting Arbitrary Queries"). */
export function unnestDependentJoin(plan: Join, ids: IdSource): LogicalPlan {
  const leftColumns = outputOf(plan.left);
  const { plan: right, conditions } = pullUpConditions(plan.right, leftColumns);
  return joinUnnested({ ...plan, right, conditions: [...conditions, ...plan.conditions] }, ids, (unnester) =>
    unnester.unnest(right),
  );
}

/** Joins the left side to what `unnest` makes of the right. A costly left side is shared if the domain is asked for. */
export function joinUnnested(plan: Join, ids: IdSource, unnest: (unnester: Unnester) => Arm): LogicalPlan {
  const { left, right } = plan;
  const outerIds = propertiesOf(right).outer.intersect(outputOf(left));
  const outer = outputColumns(left).filter((column) => outerIds.has(column.id));

  const source = sourceOf(left, outerIds);
  let shared: SharedPlan | undefined;
  const domain = (): Arm => {
    const rows = isCheap(source) ? source : (shared ??= sharePlan('outer', source, ids)).reader;
    return copyArm({ plan: aggregate(rows, outer, []), columns: outer }, ids);
  };
  const unnested = unnest(new Unnester(outer, domain, toleratesExtraValues(right, outerIds), ids));
  const conditions = [...nullSafeEqualities(outer, unnested.columns, propertiesOf(left).notNull), ...plan.conditions];
  const ordinary = { ...plan, right: unnested.plan, conditions };
  return shared ? shared.around({ ...ordinary, left: replaceSource(left, source, shared.reader) }) : ordinary;
}

/** The lowest operator with just the same values of the columns, beneath projections and the joins of other subqueries. */
function sourceOf(plan: LogicalPlan, columns: ColumnSet): LogicalPlan {
  const keepsEveryRow = plan.kind === 'project' || (plan.kind === 'join' && keepsEveryLeftRow(plan.type));
  const [input] = inputsOf(plan);
  return keepsEveryRow && columns.isSubsetOf(outputOf(input)) ? sourceOf(input, columns) : plan;
}

function replaceSource(plan: LogicalPlan, source: LogicalPlan, reader: LogicalPlan): LogicalPlan {
  if (plan === source) return reader;
  const [first] = inputsOf(plan);
  return mapInputs(plan, (input) => (input === first ? replaceSource(input, source, reader) : input));
}

/** Whether computing the plan for values that no left row has is only wasted work, and cannot fail or run forever. */
function toleratesExtraValues(plan: LogicalPlan, outer: ColumnSet): boolean {
  if (!propertiesOf(plan).outer.intersects(outer)) return true;
  if (plan.kind === 'recursiveUnion' || plan.kind === 'series') return false;
  if (plan.kind === 'join' && plan.type === 'single') return false;
  return !scalarsOf(plan).some(isPartial) && inputsOf(plan).every((input) => toleratesExtraValues(input, outer));
}
