import type { IdSource } from '../../algebra/id-source.js';
import type { LogicalPlan, Share, SharedScan } from '../../algebra/logical-plan.js';
import { propertiesOf } from '../../algebra/logical-properties.js';
import { outputColumns } from '../../algebra/plan-structure.js';
import { copyArm } from '../../algebra/rename-columns.js';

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
  const { dependencies, output } = propertiesOf(plan);
  const { key } = dependencies;
  const positions = key?.isSubsetOf(output) && columns.flatMap((column, position) => (key.has(column.id) ? [position] : []));
  return {
    reader: positions ? { ...reader, key: positions } : reader,
    around: (body) => ({ kind: 'share', id, name, definition: copyArm({ plan, columns }, ids), body }),
  };
}
