import { ColumnSet } from '../../algebra/column-set.js';
import type { IdSource } from '../../algebra/id-source.js';
import type { Arm, LogicalPlan, Share, SharedScan } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { outputColumns, scalarsOf } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';
import { isVolatile } from '../../functions/calls.js';
import type { Scalar } from '../../scalar/scalar.js';
import { hasSubquery } from '../expressions.js';

const MAX_COPIED_ROWS = 100;

export interface SharedPlan {
  /** Stands for the plan, with the same columns. To use it more than once, copy it. */
  readonly reader: SharedScan;
  /** Puts the definition above a plan that holds the readers. */
  around(body: LogicalPlan): Share;
}

/** Prepares a plan to be computed once and read many times. */
export function sharePlan(name: string, plan: LogicalPlan, ids: IdSource): SharedPlan {
  const id = ids.share();
  const columns = outputColumns(plan);
  const reader: SharedScan = {
    kind: 'sharedScan',
    id,
    alias: name,
    columns: columns.map((column, position) => ({ column, position })),
  };
  return {
    reader: withKeyOf({ plan, columns }, reader),
    around: (body) => ({ kind: 'share', id, name, definition: copyArm({ plan, columns }, ids), body }),
  };
}

/** Tells a reader the key of the rows that it reads, if they have one among the shared columns. */
export function withKeyOf({ plan, columns }: Arm, reader: SharedScan): SharedScan {
  const properties = propertiesOf(plan);
  const all = ColumnSet.of(columns);
  if (reader.key || !properties.isKey(all)) return reader;
  const key = all.ids().reduceRight((kept, id) => (properties.isKey(kept.without(id)) ? kept.without(id) : kept), all);
  return { ...reader, key: key.ids().map((id) => columns.findIndex((column) => column.id === id)) };
}

/** Whether computing the plan again gives the same rows, and costs little more than reading them back would. */
export function isCheap(plan: LogicalPlan): boolean {
  const isRepeatable = (scalar: Scalar): boolean => !hasSubquery(scalar) && !isVolatile(scalar);
  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return true;
    case 'values':
      return plan.rows.length <= MAX_COPIED_ROWS && scalarsOf(plan).every(isRepeatable);
    case 'filter':
    case 'project':
      return scalarsOf(plan).every(isRepeatable) && isCheap(plan.input);
    case 'unionAll':
      return plan.arms.every((arm) => isCheap(arm.plan));
    default:
      return false;
  }
}
