import { printScalar } from '../scalar/print.js';
import type { AggregateCall, Column, Scalar, SortKey, WindowCall } from '../scalar/scalar.js';
import type { Arm, LogicalPlan } from './logical-plan.js';
import { columnOf, inputsOf } from './plan-structure.js';

/** The plan as an indented tree with a line for each operator. `nameOf` spells the columns. */
export function printLogicalPlan(plan: LogicalPlan, nameOf: (column: Column) => string = distinctNames()): string {
  const lines = (node: LogicalPlan, indent: string): string[] => {
    // Inputs come first, so that a table's columns are the ones that keep their plain names.
    const below = inputsOf(node).flatMap((input) => lines(input, `${indent}  `));
    return [indent + describeOperator(node, nameOf).filter(Boolean).join(' '), ...below];
  };
  return lines(plan, '').join('\n');
}

/** Tells columns of one name apart by a number, in the order in which they are met. */
function distinctNames(): (column: Column) => string {
  const idsByName = new Map<string, number[]>();
  return ({ id, name }) => {
    const ids = idsByName.get(name) ?? [];
    idsByName.set(name, ids);
    if (!ids.includes(id)) ids.push(id);
    return ids[0] === id ? name : `${name}#${ids.indexOf(id) + 1}`;
  };
}

function describeOperator(plan: LogicalPlan, nameOf: (column: Column) => string): string[] {
  const scalar = (value: Scalar): string => printScalar(value, nameOf);
  const list = (values: readonly Scalar[]): string => values.map(scalar).join(', ');
  const tuple = (values: readonly Scalar[]): string => `(${list(values)})`;
  const clause = (word: string, text: string): string => text && `${word} ${text}`;
  const from = (arms: readonly Arm[]): string => `from ${arms.map((arm) => tuple(arm.columns)).join(', ')}`;
  const order = (keys: readonly SortKey[] = []): string =>
    clause('order by', keys.map((key) => nameOf(key.column) + (key.descending ? ' desc' : '')).join(', '));
  const call = (item: AggregateCall | WindowCall): string => {
    const inside =
      'distinct' in item ? [item.distinct && 'distinct', list(item.args), order(item.orderBy)] : [list(item.args)];
    const filter = item.filter ? ` filter ${scalar(item.filter)}` : '';
    return `${nameOf(item.column)} := ${item.name}(${inside.filter(Boolean).join(' ')})${filter}`;
  };

  switch (plan.kind) {
    case 'scan':
      return [
        'scan',
        plan.table.name,
        plan.alias === plan.table.name ? '' : plan.alias,
        tuple(plan.columns.map(columnOf)),
      ];
    case 'values':
      return ['values', tuple(plan.columns), clause(':=', plan.rows.map(tuple).join(', ')) || 'empty'];
    case 'series':
      return ['series', nameOf(plan.index), 'below', scalar(plan.count)];
    case 'filter':
      return ['filter', list(plan.conditions)];
    case 'project':
      return [
        'project',
        plan.assignments.map(({ column, value }) => `${nameOf(column)} := ${scalar(value)}`).join(', '),
      ];
    case 'join': {
      const mark = plan.mark ? nameOf(plan.mark.column) + (plan.mark.test ? ` := ${scalar(plan.mark.test)}` : '') : '';
      return [plan.type, 'join', mark, clause('on', list(plan.conditions))];
    }
    case 'aggregate':
      return ['aggregate', plan.aggregates.map(call).join(', '), clause('by', list(plan.keys))];
    case 'groupingSets': {
      const sets = plan.sets.map((set) => tuple(set.map((position) => plan.keys[position].input)));
      return ['grouping sets', plan.aggregates.map(call).join(', '), clause('by', sets.join(', '))];
    }
    case 'window':
      return [
        'window',
        plan.functions.map(call).join(', '),
        clause('partition by', list(plan.partitionBy)),
        order(plan.orderBy),
      ];
    case 'limit':
      return [
        'limit',
        String(plan.count ?? 'all'),
        plan.offset > 0 ? `offset ${plan.offset}` : '',
        order(plan.orderBy),
      ];
    case 'unionAll':
      return ['union all', tuple(plan.columns), from(plan.arms)];
    case 'setOperation':
      return [plan.operation, plan.all ? 'all' : '', tuple(plan.columns), from([plan.left, plan.right])];
    case 'share':
      return ['share', plan.name, tuple(plan.definition.columns)];
    case 'sharedScan':
      return [
        'read',
        plan.alias,
        `(${plan.columns.map(({ column, position }) => `${nameOf(column)} := $${position + 1}`).join(', ')})`,
      ];
    case 'recursiveUnion':
      return ['recursive union', plan.distinct ? '' : 'all', tuple(plan.columns), from([plan.anchor, plan.step])];
  }
}
