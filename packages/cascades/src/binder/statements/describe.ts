import type { Describe } from '@planisphere/sql-parser';
import type { LogicalQuery } from '../../algebra/logical-plan.js';
import type { ColumnDefinition, UniqueKey } from '../../catalog/table.js';
import { constant } from '../../scalar/constant.js';
import { printScalar } from '../../scalar/print.js';
import { TEXT } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';
import { catalogName, requireFile, requireTable } from '../names/catalog-names.js';
import { findComputedView } from '../queries/computed-views.js';
import { bindRelation } from '../queries/query.js';
import { viewResult } from '../queries/shared-results.js';
import { type Binding, topLevel } from '../scope.js';

type Described = Pick<ColumnDefinition, 'name' | 'type'> & Partial<ColumnDefinition>;

function textTable(names: readonly string[], cells: readonly (string | null)[][], { ids }: Binding): LogicalQuery {
  const columns = names.map((name) => ids.column(name, TEXT));
  const rows = cells.map((row) => row.map((cell) => constant(cell, TEXT)));
  const outputs = columns.map((column) => ({ name: column.name, column }));
  return { plan: { kind: 'values', columns, rows }, outputs, orderBy: [] };
}

function keyLabel(keys: readonly UniqueKey[], position: number): string | null {
  const containing = keys.filter(({ columns }) => columns.includes(position));
  if (containing.length === 0) return null;
  return containing.some(({ primary }) => primary) ? 'PRI' : 'UNI';
}

function subjectOf(
  { subject }: Describe,
  binding: Binding,
): { columns: readonly Described[]; uniqueKeys?: readonly UniqueKey[] } {
  if (subject.kind === 'query') {
    const { outputs } = bindRelation(subject, topLevel(binding));
    return { columns: outputs.map(({ name, column }) => ({ name, type: column.type })) };
  }
  if (subject.kind === 'file') return requireFile(binding.catalog, subject);
  const computed = findComputedView(catalogName(subject.table), binding);
  if (computed) return computed;
  const entry = binding.catalog.entry(catalogName(subject.table));
  if (entry?.kind !== 'view') return requireTable(binding.catalog, subject.table);
  if (entry.definition.namedColumns === undefined) return entry.definition;
  const { heading, columns } = viewResult(entry.definition, subject.table, binding);
  return { columns: heading.names.map((name, position) => ({ name, type: columns[position].type })) };
}

export function bindDescribe(node: Describe, binding: Binding): LogicalQuery {
  const { columns, uniqueKeys = [] } = subjectOf(node, binding);
  const rows = columns.map((column, position) => [
    column.name,
    typeName(column.type),
    column.notNull ? 'NO' : 'YES',
    keyLabel(uniqueKeys, position),
    column.default ? printScalar(column.default) : null,
  ]);
  return textTable(['column_name', 'column_type', 'null', 'key', 'default'], rows, binding);
}

/** The names of the tables and views, sorted. */
export function bindShowTables(binding: Binding): LogicalQuery {
  const names = binding.catalog.names('table', 'view');
  return textTable(
    ['name'],
    names.sort().map((name) => [name]),
    binding,
  );
}
