import { aggregateScalars, columnOf, windowScalars } from '../algebra/plan-structure.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import type { PhysicalOperator } from './physical-plan.js';

/** The columns that an operator reads from its inputs, or in a scan from its table. Some may be listed twice. */
export function columnsRead(operator: PhysicalOperator): Column[] {
  const columns: Column[] = [];
  for (const scalar of scalarsRead(operator)) {
    if (scalar.kind === 'column') columns.push(scalar);
    else for (const column of columnsOf(scalar)) columns.push(column);
  }
  return columns;
}

export function scalarsRead(operator: PhysicalOperator): readonly Scalar[] {
  switch (operator.operator) {
    case 'Values':
    case 'SharedScan':
    case 'Limit':
    case 'Broadcast':
      return [];
    case 'Scan':
    case 'Filter':
      return operator.conditions;
    case 'IndexScan':
      return [...operator.indexConditions, ...operator.conditions];
    case 'LookupJoin': {
      const { keys, indexConditions, tableConditions, conditions } = operator;
      return [...keys.flatMap((key) => [key.left, key.right]), ...indexConditions, ...tableConditions, ...conditions];
    }
    case 'Custom':
      return operator.reads;
    case 'Series':
      return [operator.count];
    case 'Project':
      return operator.assignments.map((assignment) => assignment.value);
    case 'HashJoin':
    case 'MergeJoin':
    case 'RangeJoin':
    case 'NestedLoopJoin': {
      const scalars = [...operator.conditions];
      if ('keys' in operator) for (const { left, right } of operator.keys) scalars.push(left, right);
      if ('bounds' in operator) scalars.push(operator.key, ...operator.bounds.map((bound) => bound.value));
      if (operator.mark?.test) scalars.push(operator.mark.test);
      return scalars;
    }
    case 'HashAggregate':
    case 'StreamAggregate':
      return [...operator.keys, ...operator.aggregates.flatMap(aggregateScalars)];
    case 'Window':
    case 'HashWindow':
      return [...operator.partitionBy, ...operator.orderBy.map(columnOf), ...operator.functions.flatMap(windowScalars)];
    case 'Sort':
    case 'TopN':
    case 'Gather':
      return operator.orderBy.map(columnOf);
    case 'Hash':
      return operator.keys;
    case 'Share':
      return operator.shared;
    case 'UnionAll':
    case 'RecursiveUnion':
      return operator.arms.flat();
  }
}

/** The columns that an operator adds to those that it passes on from its inputs. */
export function columnsAdded(operator: PhysicalOperator): readonly Column[] {
  switch (operator.operator) {
    case 'Custom':
      return operator.defines;
    case 'Series':
      return [operator.index];
    case 'Project':
      return operator.assignments.map(columnOf);
    case 'HashAggregate':
    case 'StreamAggregate':
      return operator.aggregates.map(columnOf);
    case 'Window':
    case 'HashWindow':
      return operator.functions.map(columnOf);
    default:
      return 'mark' in operator && operator.mark ? [operator.mark.column] : [];
  }
}
