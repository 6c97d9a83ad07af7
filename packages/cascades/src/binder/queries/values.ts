import type { Expression, Values } from '@planisphere/sql-parser';
import type { Arm, LogicalPlan } from '../../algebra/logical-plan.js';
import { cast, commonTypeOf } from '../../scalar/conversion.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { containsScalar } from '../../scalar/traversal.js';
import { bindExpression, isUntypedNull, UNTYPED_NULL } from '../expressions/expression.js';
import { at, fail } from '../failures.js';
import { checkLimit } from '../limits.js';
import { oneRow, type Relation } from '../relation.js';
import { type Clause, openScope, type Scope, type Surroundings } from '../scope.js';
import { PlanBuilder } from './plan-builder.js';

export const VALUES: Clause = { name: 'VALUES' };

type Row = readonly Scalar[];

export function requireEqualLengths({ rows }: Values): void {
  const [{ length }] = rows;
  const odd = rows.find((row) => row.length !== length);
  if (odd) fail('INVALID_QUERY', `this row of VALUES has ${odd.length} values, but the first has ${length}`, odd[0]);
}

function rowArm(row: Row, names: readonly Column[], scope: Scope): Arm {
  const builder = new PlanBuilder(oneRow(), scope);
  const columns = row.map((value, position) => builder.newColumn(value, names[position].name));
  return { plan: builder.build(), columns };
}

/** The rows as a plan. One that needs operators beneath it, for a subquery or a shared operand, is a union's arm. */
export function valuesPlan(columns: readonly Column[], rows: readonly Row[], scope: Scope): LogicalPlan {
  const { sharedOperands, ids } = scope.binding;
  const needsOperator = (part: Scalar): boolean =>
    part.kind === 'subquery' || (part.kind === 'column' && sharedOperands.has(part.id));
  const isPlain = (row: Row): boolean => !row.some((value) => containsScalar(value, needsOperator));
  if (rows.every(isPlain)) return { kind: 'values', columns, rows };
  const arms: Arm[] = [];
  let run: Row[] | undefined;
  for (const row of rows) {
    if (!isPlain(row)) {
      arms.push(rowArm(row, columns, scope));
      run = undefined;
    } else if (run) run.push(row);
    else {
      const own = columns.map(({ name, type }) => ids.column(name, type));
      run = [row];
      arms.push({ plan: { kind: 'values', columns: own, rows: run }, columns: own });
    }
  }
  return { kind: 'unionAll', arms, columns };
}

export function bindValues(node: Values, surroundings: Surroundings): Relation {
  requireEqualLengths(node);
  const [first] = node.rows;
  checkLimit(first.length, 'columns', node);
  const scope = openScope(surroundings, VALUES);
  const bindCell = (cell: Expression): Scalar => bindExpression(cell, scope);
  const written = node.rows.map((row) => row.map(bindCell));
  const outputs = first.map((cell, position) => {
    const name = `column${position + 1}`;
    const values = written.map((row) => row[position]);
    const column = scope.binding.ids.column(
      name,
      at(cell, () => commonTypeOf(values, 'VALUES')),
    );
    return { name, column, untyped: values.every(isUntypedNull) ? UNTYPED_NULL : undefined };
  });
  const columns = outputs.map(({ column }) => column);
  const rows = written.map((row, index) =>
    row.map((value, position) => at(node.rows[index][position], () => cast(value, columns[position].type))),
  );
  return { plan: valuesPlan(columns, rows, scope), outputs, orderBy: [] };
}
