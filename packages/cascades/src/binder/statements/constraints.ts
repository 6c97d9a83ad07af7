import type { CheckConstraint, Constraint, ForeignKeyConstraint, KeyConstraint } from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import { nameKey } from '../../catalog/names.js';
import type { TableDefinition } from '../../catalog/table.js';
import { columnsOf } from '../../scalar/traversal.js';
import { comparesDirectly } from '../../types/coercion.js';
import { typeName } from '../../types/type-name.js';
import { fail } from '../failures.js';
import { catalogName, columnPositions, requireTable, withoutSchema } from '../names/catalog-names.js';
import { bindRowCondition } from './stored-expressions.js';

export function hasConstraint({ uniqueKeys, foreignKeys, checks }: TableDefinition, name: string): boolean {
  return [...uniqueKeys, ...foreignKeys, ...checks].some((constraint) => nameKey(constraint.name) === nameKey(name));
}

/** A name in PostgreSQL's style, such as `orders_customer_fkey`, with a number after it if that is taken. */
export function generatedName(
  table: TableDefinition,
  columns: readonly number[],
  suffix: string,
  isTaken: (name: string) => boolean,
): string {
  const stem = [withoutSchema(table.name), ...columns.map((position) => table.columns[position].name), suffix].join(
    '_',
  );
  let name = stem;
  for (let number = 1; isTaken(name); number++) name = stem + number;
  return name;
}

function constraintName(node: Constraint, table: TableDefinition, columns: readonly number[], suffix: string): string {
  const { name } = node;
  if (!name) return generatedName(table, columns, suffix, (candidate) => hasConstraint(table, candidate));
  if (hasConstraint(table, name.text)) fail('ALREADY_EXISTS', `constraint "${name.text}" already exists`, name);
  return name.text;
}

export function sameColumns(a: readonly number[], b: readonly number[]): boolean {
  return a.length === b.length && a.every((position) => b.includes(position));
}

function addKey(table: TableDefinition, node: KeyConstraint): TableDefinition {
  const { enforced } = node;
  const primary = node.kind === 'primaryKey';
  if (primary && table.uniqueKeys.some((key) => key.primary)) {
    fail('INVALID_QUERY', `table "${table.name}" already has a primary key`, node);
  }
  const columns = columnPositions(table, node.columns);
  const name = primary ? constraintName(node, table, [], 'pkey') : constraintName(node, table, columns, 'key');
  const becomesNotNull = (position: number): boolean => primary && enforced && columns.includes(position);
  return {
    ...table,
    columns: table.columns.map((column, position) =>
      becomesNotNull(position) ? { ...column, notNull: true } : column,
    ),
    uniqueKeys: [...table.uniqueKeys, { name, columns, primary, enforced }],
  };
}

function referencedKey(node: ForeignKeyConstraint, parent: TableDefinition): readonly number[] {
  const columns =
    node.referencedColumns.length > 0
      ? columnPositions(parent, node.referencedColumns)
      : (parent.uniqueKeys.find((key) => key.primary)?.columns ??
        fail('INVALID_QUERY', `table "${parent.name}" has no primary key to refer to`, node.referencedTable));
  if (node.enforced && !parent.uniqueKeys.some((key) => key.enforced && sameColumns(key.columns, columns))) {
    fail('INVALID_QUERY', `the referenced columns of "${parent.name}" are not an enforced unique key`, node);
  }
  return columns;
}

function addForeignKey(table: TableDefinition, node: ForeignKeyConstraint, catalog: Catalog): TableDefinition {
  const isSelf = nameKey(catalogName(node.referencedTable)) === nameKey(table.name);
  const parent = isSelf ? table : requireTable(catalog, node.referencedTable);
  const columns = columnPositions(table, node.columns);
  const referencedColumns = referencedKey(node, parent);
  if (columns.length !== referencedColumns.length) {
    fail('INVALID_QUERY', `a foreign key of ${columns.length} columns refers to ${referencedColumns.length}`, node);
  }
  columns.forEach((position, index) => {
    const [own, referenced] = [table.columns[position], parent.columns[referencedColumns[index]]];
    if (comparesDirectly(own.type, referenced.type)) return;
    const types = `${typeName(own.type)}, but "${referenced.name}" of "${parent.name}" is ${typeName(referenced.type)}`;
    fail('TYPE_MISMATCH', `column "${own.name}" is ${types}`, node.columns[index]);
  });
  const name = constraintName(node, table, columns, 'fkey');
  const key = { name, columns, referencedTable: parent.name, referencedColumns, enforced: node.enforced };
  return { ...table, foreignKeys: [...table.foreignKeys, key] };
}

function addCheck(table: TableDefinition, node: CheckConstraint, catalog: Catalog): TableDefinition {
  const condition = bindRowCondition(node.condition, 'CHECK', table, catalog);
  if (!node.enforced) return table;
  const read = columnsOf(condition).map(({ id }) => id);
  const name = constraintName(node, table, read.length === 1 ? read : [], 'check');
  return { ...table, checks: [...table.checks, { name, condition }] };
}

/** Foreign keys are added last, since one may refer to a key of its own table that is declared after it. */
export function addConstraints(
  table: TableDefinition,
  nodes: readonly Constraint[],
  catalog: Catalog,
): TableDefinition {
  let next = table;
  for (const node of nodes) {
    if (node.kind === 'check') next = addCheck(next, node, catalog);
    else if (node.kind !== 'foreignKey') next = addKey(next, node);
  }
  for (const node of nodes) if (node.kind === 'foreignKey') next = addForeignKey(next, node, catalog);
  return next;
}
