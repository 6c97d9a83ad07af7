import { constant } from '../scalar/constant.js';
import { compare } from '../scalar/conversion.js';
import type { AggregateCall, Assignment, Column, Constant, Scalar, SortKey } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';
import type { Aggregate, Arm, Join, JoinType, LogicalPlan, Values, Window } from './logical-plan.js';
import { outputColumns } from './plan-structure.js';

/** One row without columns. */
export function oneRow(): Values {
  return { kind: 'values', columns: [], rows: [[]] };
}

/** No rows, with the columns of `plan`. */
export function emptyLike(plan: LogicalPlan): Values {
  return { kind: 'values', columns: outputColumns(plan), rows: [] };
}

/** The input itself when there are no conditions. */
export function filter(input: LogicalPlan, conditions: readonly Scalar[]): LogicalPlan {
  return conditions.length === 0 ? input : { kind: 'filter', input, conditions };
}

/** The input itself when there are no assignments. */
export function project(input: LogicalPlan, assignments: readonly Assignment[]): LogicalPlan {
  return assignments.length === 0 ? input : { kind: 'project', input, assignments };
}

export function join(type: JoinType, left: LogicalPlan, right: LogicalPlan, conditions: readonly Scalar[]): Join {
  return { kind: 'join', type, left, right, conditions };
}

export function aggregate(
  input: LogicalPlan,
  keys: readonly Column[],
  aggregates: readonly AggregateCall[],
): Aggregate {
  return { kind: 'aggregate', input, keys, aggregates };
}

/** Numbers the rows of each partition from 1, in the BIGINT `column`. */
export function numberRows(
  input: LogicalPlan,
  column: Column,
  partitionBy: readonly Column[],
  orderBy: readonly SortKey[],
): Window {
  const frame = { unit: 'rows', start: { kind: 'unbounded' }, end: { kind: 'current' } } as const;
  return { kind: 'window', input, partitionBy, orderBy, functions: [{ column, name: 'row_number', args: [], frame }] };
}

/** The arm's plan, with its columns copied into `columns` by position. */
export function exposeAs(arm: Arm, columns: readonly Column[]): LogicalPlan {
  return project(
    arm.plan,
    columns.map((column, position) => ({ column, value: arm.columns[position] })),
  );
}

/** The input with further columns that are always NULL. */
export function padWithNulls(input: LogicalPlan, columns: readonly Column[]): LogicalPlan {
  return project(
    input,
    columns.map((column) => ({ column, value: nullLike(column) })),
  );
}

export function nullLike(scalar: Scalar): Constant {
  return constant(null, scalar.type);
}

/** Equates the columns by position, with NULL equal to NULL except where the left is known to hold none. */
export function nullSafeEqualities(
  left: readonly Column[],
  right: readonly Column[],
  notNull = ColumnSet.EMPTY,
): Scalar[] {
  return left.map((column, position) =>
    compare(notNull.has(column.id) ? '=' : 'is not distinct from', column, right[position]),
  );
}

/** Each column once, where it first stands. */
export function distinctColumns(columns: readonly Column[]): Column[] {
  return [...new Map(columns.map((column) => [column.id, column])).values()];
}
