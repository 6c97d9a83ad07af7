import { tableColumns } from '../../engine/table-access.js';
import { scannedColumns } from '../../algebra/derive-dependencies.js';
import type { Scan, Values } from '../../algebra/logical-plan.js';
import { decodingCost } from '../../cost/decoding-cost.js';
import { isVolatile } from '../../functions/calls.js';
import type { ScanExpression } from '../../memo/expression.js';
import { hashSatisfies } from '../../properties/distribution.js';
import type { Order } from '../../properties/order.js';
import type { Scalar } from '../../scalar/scalar.js';
import { StatedExpression } from '../physical-expression.js';
import type { Goal, ImplementationRule } from '../rule.js';

/** Delivers the table's own distribution, and any order on columns that are stored ascending. */
export const scan: ImplementationRule<ScanExpression> = {
  name: 'Scan',
  optional: false,
  implement(expression, goal) {
    if (!scanMeets(expression, goal)) return;
    const { scan, table, conditions, access } = expression;
    const sortedOn = positionsOf(goal.required.order, scan);
    const details = {
      operator: 'Scan',
      table: scan.table.name,
      alias: scan.alias,
      reads: tableColumns(scan),
      conditions,
      sortedOn,
      ...(scan.table.partitioning && { partitioning: scan.table.partitioning }),
    } as const;
    const costs = {
      tableRows: table.rows,
      declaredCost: access.callCost,
      decodingCost: decodingCost(scan, table.rows),
    };
    goal.offer(new StatedExpression(goal, details, [], [], costs));
  },
};

export function scanMeets({ scan, table, conditions, access }: ScanExpression, goal: Goal): boolean {
  if (access.requiredKey.length > 0 || !isStoredAsRequired(scan, goal) || wouldDiverge(goal, conditions)) return false;
  return goal.required.order.every(({ column, descending }) => !descending && table.column(column).sorted);
}

export function isStoredAsRequired(scan: Scan, goal: Goal): boolean {
  if (goal.search.memo.context.partitions === 1) return true;
  const required = goal.required.distribution;
  const stored = scan.table.distribution;
  if (stored.kind === 'replicated') return required.kind === 'replicated' || required.kind === 'single';
  const columns = stored.kind === 'hashed' && scannedColumns(scan, stored.columns);
  return columns ? hashSatisfies(columns, required) : required.kind === 'arbitrary';
}

function positionsOf(order: Order, { columns }: Scan): number[] {
  return order.flatMap((key) => columns.find(({ column }) => column.id === key.column.id)?.position ?? []);
}

/** Any partition can compute the rows for itself. */
export const values: ImplementationRule<Values> = {
  name: 'Values',
  optional: false,
  implement({ columns, rows }, goal) {
    const { order, distribution } = goal.required;
    if (order.length > 0 && rows.length > 1) return;
    if (distribution.kind !== 'single' && distribution.kind !== 'replicated') return;
    if (rows.some((row) => wouldDiverge(goal, row))) return;
    goal.offer(new StatedExpression(goal, { operator: 'Values', defines: columns, rows }));
  },
};

/** Whether the goal is a copy in each partition, which evaluating the scalars there would make differ. */
export function wouldDiverge(goal: Goal, scalars: readonly Scalar[]): boolean {
  return goal.required.distribution.kind === 'replicated' && scalars.some(isVolatile);
}
