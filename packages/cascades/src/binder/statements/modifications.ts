import type { Delete, Expression, FromItem, Insert, Located, Update, Values } from '@planisphere/sql-parser';
import { ROW_ID } from '../../algebra/logical-plan.js';
import type { ColumnDefinition, TableDefinition } from '../../catalog/table.js';
import { pinClock } from '../../functions/calls.js';
import { constant } from '../../scalar/constant.js';
import type { Column, Scalar } from '../../scalar/scalar.js';
import { BIGINT } from '../../types/data-type.js';
import type { BoundDelete, BoundInsert, BoundUpdate } from '../bound-statement.js';
import { storedAs } from '../expressions/casts.js';
import { bindCondition, bindExpression } from '../expressions/expression.js';
import { fail, failUnsupported } from '../failures.js';
import { columnPositions, requireTable } from '../names/catalog-names.js';
import { bindWith } from '../queries/common-tables.js';
import { bindFrom, scanTable } from '../queries/from.js';
import { keepFirstRows } from '../queries/ordering.js';
import { PlanBuilder } from '../queries/plan-builder.js';
import { bindRelation, finishQuery } from '../queries/query.js';
import { distinctRows, WHERE } from '../queries/select.js';
import { requireEqualLengths, VALUES, valuesPlan } from '../queries/values.js';
import { oneRow, type Relation, valueOf } from '../relation.js';
import { type Binding, Block, inClause, openScope, type Scope, type Surroundings, topLevel } from '../scope.js';

function targetTable(node: Insert | Update | Delete, { catalog }: Binding): TableDefinition {
  if (node.returning.length > 0) failUnsupported('RETURNING', node.returning[0].expression);
  const table = requireTable(catalog, node.table);
  if (table.files) fail('INVALID_QUERY', `table "${table.name}" is external, and can only be read`, node.table);
  return table;
}

function defaultOf(column: ColumnDefinition, { now }: Binding): Scalar {
  if (!column.default) return constant(null, column.type);
  return now === undefined ? column.default : pinClock(column.default, now);
}

function bindStoredValue(node: Expression, column: ColumnDefinition, scope: Scope): Scalar {
  if (node.kind !== 'default') return givenValue(bindExpression(node, scope), column, node);
  if (column.identity) failUnsupported(`numbering only some rows of "${column.name}"`, node);
  return defaultOf(column, scope.binding);
}

function givenValue(value: Scalar, column: ColumnDefinition, place: Located): Scalar {
  if (column.identity === 'always')
    fail('INVALID_QUERY', `column "${column.name}" is GENERATED ALWAYS, so it cannot be given a value`, place);
  return storedAs(value, column, place);
}

/** The rows to insert, with NULL in the identity columns that are left to be numbered. */
type InsertedRows = Relation & Pick<BoundInsert, 'numbered'>;

function numberedColumns({ columns }: TableDefinition, positions: readonly (number | undefined)[]): number[] {
  return [...columns.keys()].filter((target) => columns[target].identity && positions[target] === undefined);
}

/** For each column of the table, the position of its value in an inserted row, if it has one. */
function valuePositions(node: Insert, table: TableDefinition, width: number, place: Located): (number | undefined)[] {
  const isListed = node.columns.length > 0;
  const targets = isListed ? columnPositions(table, node.columns) : [...table.columns.keys()].slice(0, width);
  if (width !== targets.length)
    fail('INVALID_QUERY', `INSERT has ${width} values for ${targets.length} columns`, place);
  const positions = new Map(targets.map((target, position) => [target, position]));
  return table.columns.map((_, target) => positions.get(target));
}

/** Each value is converted to its column's type on its own, with no common type between the rows. */
function insertedValues(
  node: Insert,
  values: Values,
  table: TableDefinition,
  surroundings: Surroundings,
): InsertedRows {
  requireEqualLengths(values);
  const scope = openScope(surroundings, VALUES);
  const { binding } = scope;
  const positions = valuePositions(node, table, values.rows[0].length, values).map((position) =>
    position !== undefined && values.rows.some((row) => row[position].kind !== 'default') ? position : undefined,
  );
  const cells = table.columns.map((column, target): ((row: readonly Expression[]) => Scalar) => {
    const position = positions[target];
    if (position !== undefined) return (row) => bindStoredValue(row[position], column, scope);
    const value = defaultOf(column, binding);
    return () => value;
  });
  const rows = values.rows.map((row) => cells.map((cell) => cell(row)));
  const columns = table.columns.map(({ name, type }) => binding.ids.column(name, type));
  const outputs = columns.map((column) => ({ name: column.name, column }));
  return { plan: valuesPlan(columns, rows, scope), outputs, orderBy: [], numbered: numberedColumns(table, positions) };
}

function insertedRows(node: Insert, table: TableDefinition, surroundings: Surroundings): InsertedRows {
  const { source } = node;
  const isBare = source && !source.with && !source.limit && !source.offset && source.orderBy.length === 0;
  if (isBare && source.body.kind === 'values') return insertedValues(node, source.body, table, surroundings);
  const rows = source ? bindRelation(source, surroundings) : { plan: oneRow(), outputs: [], orderBy: [] };
  const builder = new PlanBuilder(rows.plan, surroundings);
  const positions = valuePositions(node, table, rows.outputs.length, source ?? node);
  const outputs = positions.map((position, target) => {
    const column = table.columns[target];
    const value =
      position === undefined
        ? defaultOf(column, surroundings.binding)
        : givenValue(valueOf(rows.outputs[position]), column, source ?? node);
    return { name: column.name, column: builder.column(value, column.name) };
  });
  return { plan: builder.build(), outputs, orderBy: rows.orderBy, numbered: numberedColumns(table, positions) };
}

export function bindInsert(node: Insert, binding: Binding): BoundInsert {
  const table = targetTable(node, binding);
  const rows = bindWith(node.with, topLevel(binding), (surroundings) => insertedRows(node, table, surroundings));
  return { kind: 'insert', table, numbered: rows.numbered, query: finishQuery(rows, binding) };
}

/** The rows of the target that meet WHERE, each once for every match among the other tables. */
function matchRows(
  node: Update | Delete,
  others: readonly FromItem[],
  table: TableDefinition,
  surroundings: Surroundings,
): { builder: PlanBuilder; scope: Scope; rowId: Column } {
  const { binding } = surroundings;
  const rowId = binding.ids.column('row_id', BIGINT);
  const alias = node.alias && { name: node.alias, columns: [] };
  const scan = scanTable(table, alias, binding, [{ column: rowId, position: ROW_ID }]);
  const block = new Block();
  const from = bindFrom(others, surroundings, block, scan);
  const scope = openScope(surroundings, WHERE, from.namespace, block);
  const builder = new PlanBuilder(from.plan, scope);
  if (node.where) builder.filter(bindCondition(node.where, scope));
  return { builder, scope, rowId };
}

export function bindUpdate(node: Update, binding: Binding): BoundUpdate {
  const table = targetTable(node, binding);
  const assigned = columnPositions(
    table,
    node.assignments.map(({ column }) => column),
  );
  const rows = bindWith(node.with, topLevel(binding), (surroundings) => {
    const { builder, scope, rowId } = matchRows(node, node.from, table, surroundings);
    if (node.from.length > 0) keepFirstRows(builder, [rowId], [], binding);
    const setScope = inClause(scope, { name: 'SET' });
    const newValues = assigned.map((position, index) => {
      const column = table.columns[position];
      const value = bindStoredValue(node.assignments[index].value, column, setScope);
      return { name: column.name, column: builder.newColumn(value, column.name) };
    });
    return { plan: builder.build(), outputs: [{ name: rowId.name, column: rowId }, ...newValues], orderBy: [] };
  });
  return { kind: 'update', table, assigned, query: finishQuery(rows, binding) };
}

/** An update that changes no value, and so only puts the rows that the DELETE names where the column now places them. */
export function bindRelocation(node: Delete, position: number, binding: Binding): BoundUpdate {
  const table = targetTable(node, binding);
  const { builder, scope, rowId } = matchRows(node, [], table, topLevel(binding));
  const name = { text: table.columns[position].name, span: node.span };
  const value = bindExpression({ kind: 'column', qualifiers: [], name, span: node.span }, scope);
  const outputs = [rowId, builder.newColumn(value, name.text)].map((column) => ({ name: column.name, column }));
  const query = finishQuery({ plan: builder.build(), outputs, orderBy: [] }, binding);
  return { kind: 'update', table, assigned: [position], query };
}

export function bindDelete(node: Delete, binding: Binding): BoundDelete {
  const table = targetTable(node, binding);
  const rows = bindWith(node.with, topLevel(binding), (surroundings) => {
    const { builder, rowId } = matchRows(node, node.using, table, surroundings);
    const plan = node.using.length > 0 ? distinctRows(builder.build(), [rowId]) : builder.build();
    return { plan, outputs: [{ name: rowId.name, column: rowId }], orderBy: [] };
  });
  return { kind: 'delete', table, query: finishQuery(rows, binding) };
}
