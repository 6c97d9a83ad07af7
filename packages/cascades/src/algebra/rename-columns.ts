import type { AggregateCall, Column, ColumnId, Scalar } from '../scalar/scalar.js';
import { mapOperands, substitute } from '../scalar/traversal.js';
import { ColumnSet } from './column-set.js';
import type { IdSource } from './id-source.js';
import type { Arm, LogicalPlan } from './logical-plan.js';
import { outputOf, propertiesOf } from './logical-properties.js';
import { mapScalars } from './map-scalars.js';
import { mapInputs } from './plan-structure.js';

type Rename = (column: Column) => Column;

/** Renames output columns of a plan without subqueries, from where they are defined upwards. */
export function renameColumns(plan: LogicalPlan, names: ReadonlyMap<ColumnId, Column>): LogicalPlan {
  const renamed = ColumnSet.ofIds([...names.keys()]);
  const rename: Rename = (column) => names.get(column.id) ?? column;
  const visit = (node: LogicalPlan): LogicalPlan =>
    outputOf(node).intersects(renamed)
      ? renameSlots(
          mapScalars(mapInputs(node, visit), (scalar) => substitute(scalar, names)),
          rename,
        )
      : node;
  return visit(plan);
}

/** A copy that can stand in the same query: its columns and shares are new, and its outer references are not. */
export function copyArm(arm: Arm, ids: IdSource): Arm {
  const { outer } = propertiesOf(arm.plan);
  const columns = new Map<ColumnId, Column>();
  const shares = new Map<number, number>();

  const rename: Rename = (column) => {
    if (outer.has(column.id)) return column;
    let fresh = columns.get(column.id);
    if (!fresh) columns.set(column.id, (fresh = ids.columnLike(column)));
    return fresh;
  };
  const copyScalar = (scalar: Scalar): Scalar => {
    if (scalar.kind === 'column') return rename(scalar);
    return mapOperands(scalar.kind === 'subquery' ? { ...scalar, plan: copy(scalar.plan) } : scalar, copyScalar);
  };
  const copy = (node: LogicalPlan): LogicalPlan => {
    if (node.kind === 'share' || node.kind === 'recursiveUnion') shares.set(node.id, ids.share());
    const copied = renameSlots(mapScalars(mapInputs(node, copy), copyScalar), rename);
    return 'id' in copied ? { ...copied, id: shares.get(copied.id) ?? copied.id } : copied;
  };
  return { plan: copy(arm.plan), columns: arm.columns.map(rename) };
}

/** Renames the columns that an operator defines, and those it reads in places that can hold only a column. */
function renameSlots(plan: LogicalPlan, rename: Rename): LogicalPlan {
  const holder = <Holder extends { readonly column: Column }>(item: Holder): Holder => ({
    ...item,
    column: rename(item.column),
  });
  const arm = ({ plan: input, columns }: Arm): Arm => ({ plan: input, columns: columns.map(rename) });
  const call = (item: AggregateCall): AggregateCall =>
    holder(item.orderBy ? { ...item, orderBy: item.orderBy.map(holder) } : item);

  switch (plan.kind) {
    case 'scan':
    case 'sharedScan':
      return { ...plan, columns: plan.columns.map(holder) };
    case 'values':
      return { ...plan, columns: plan.columns.map(rename) };
    case 'series':
      return { ...plan, index: rename(plan.index) };
    case 'filter':
      return plan;
    case 'project':
      return { ...plan, assignments: plan.assignments.map(holder) };
    case 'join':
      return plan.mark ? { ...plan, mark: holder(plan.mark) } : plan;
    case 'aggregate':
      return { ...plan, keys: plan.keys.map(rename), aggregates: plan.aggregates.map(call) };
    case 'groupingSets': {
      const keys = plan.keys.map(({ input, output }) => ({ input: rename(input), output: rename(output) }));
      return { ...plan, keys, setIndex: rename(plan.setIndex), aggregates: plan.aggregates.map(call) };
    }
    case 'window': {
      const partitionBy = plan.partitionBy.map(rename);
      return { ...plan, partitionBy, orderBy: plan.orderBy.map(holder), functions: plan.functions.map(holder) };
    }
    case 'limit':
      return { ...plan, orderBy: plan.orderBy.map(holder) };
    case 'unionAll':
      return { ...plan, arms: plan.arms.map(arm), columns: plan.columns.map(rename) };
    case 'setOperation':
      return { ...plan, left: arm(plan.left), right: arm(plan.right), columns: plan.columns.map(rename) };
    case 'share':
      return { ...plan, definition: arm(plan.definition) };
    case 'recursiveUnion':
      return { ...plan, anchor: arm(plan.anchor), step: arm(plan.step), columns: plan.columns.map(rename) };
  }
}
