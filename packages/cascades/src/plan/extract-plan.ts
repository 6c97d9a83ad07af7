import { distinctColumns } from '../algebra/builders.js';
import { columnOf } from '../algebra/plan-structure.js';
import type { Assignment, Column } from '../scalar/scalar.js';
import type { Choice } from '../search/choice.js';
import { deliveredDistribution } from './delivered-distribution.js';
import { columnsAdded, columnsRead } from './operator-columns.js';
import type { PhysicalOperator, PlanNode } from './physical-plan.js';

/** The plain plan of a choice. It gives `columns`, and each node beneath only what its parent reads. */
export function extractPlan(choice: Choice, columns: readonly Column[]): PlanNode {
  const { expression, cost } = choice;
  const computed = expression.computedInputs;
  const { order } = expression.goal.required;
  const operator = withoutUnread(expression.details, order.length > 0 ? columns.concat(order.map(columnOf)) : columns);
  const children: PlanNode[] = [];
  for (const needed of inputColumns(operator, choice, columns)) {
    const input = choice.inputs[children.length];
    children.push(computed.length === 0 ? extractPlan(input, needed) : extractWith(computed, input, needed));
  }
  const { aliases, rows: estimatedRows, estimateSource, id } = expression.output;
  const distribution = deliveredDistribution(operator, expression, children);
  const origin = estimateSource === undefined ? undefined : { estimateSource, step: id };
  return Object.assign(
    {},
    operator,
    { children, columns, aliases, estimatedRows, cost, distribution },
    origin,
    order.length > 0 ? { order } : undefined,
  );
}

function extractWith(assignments: readonly Assignment[], choice: Choice, columns: readonly Column[]): PlanNode {
  const project = { operator: 'Project', assignments } as const;
  const child = extractPlan(choice, neededBeneath(project, columns));
  const { aliases, estimatedRows, cost, distribution } = child;
  return { ...project, children: [child], columns, aliases, estimatedRows, cost, distribution };
}

function inputColumns(
  operator: PhysicalOperator,
  { expression }: Choice,
  columns: readonly Column[],
): (readonly Column[])[] {
  if ('arms' in operator) return operator.arms.map(distinctColumns);
  if (operator.operator === 'Share') return [distinctColumns(operator.shared), columns];
  const { inputs } = expression;
  if (inputs.length === 0) return [];
  const needed = neededBeneath(operator, columns);
  return inputs.length === 1 && operator.operator !== 'LookupJoin'
    ? [needed]
    : inputs.map((input) => needed.filter((column) => input.produces(column)));
}

function neededBeneath(operator: PhysicalOperator, columns: readonly Column[]): Column[] {
  const added = columnsAdded(operator);
  const passed = added.length === 0 ? columns : columns.filter(isNotAmong(added));
  return distinctColumns(passed.concat(columnsRead(operator)));
}

function isNotAmong(columns: readonly Column[]): (column: Column) => boolean {
  const ids = new Set(columns.map((column) => column.id));
  return (column) => !ids.has(column.id);
}

/** A scan may list columns that this plan does not use, such as one of several that are equal. */
function withoutUnread(operator: PhysicalOperator, columns: readonly Column[]): PhysicalOperator {
  if (!('alias' in operator)) return operator;
  if (operator.operator !== 'LookupJoin' && operator.reads.length === columns.length) return operator;
  const isUnread = isNotAmong(columns.concat(columnsRead(operator)));
  return Object.assign({}, operator, { reads: operator.reads.filter(({ column }) => !isUnread(column)) });
}
