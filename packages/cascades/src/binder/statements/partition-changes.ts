import type * as syntax from '@planisphere/sql-parser';
import { parseExpression } from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import type { UserPartition, ViewDefinition } from '../../catalog/table.js';
import type { BoundDelete, BoundUpdate, SchemaChange } from '../bound-statement.js';
import { catalogName, requireUnusedName } from '../names/catalog-names.js';
import type { Binding } from '../scope.js';
import { dependentViews, dropEntries } from './drop.js';
import { bindDelete, bindRelocation } from './modifications.js';
import { conditionOfPartitions, queryOfPartitions } from './partition-rows.js';
import { addPartitions, declaredNames, type PartitionedTable, requirePartitioned } from './partitioning.js';
import { schemaChange } from './schema-change.js';

type BoundPartitionChange = BoundDelete | BoundUpdate | SchemaChange;

/** `PARTITION OF` gives a partition a name of its own, as a view. */
function viewOfPartition(table: PartitionedTable, name: string): ViewDefinition {
  const columns = table.columns.map(({ name, type }) => ({ name, type }));
  return { name, columns, sql: queryOfPartitions(table, [name]), dependencies: [table.name], partitionOf: table.name };
}

/** Whether other partitions decide some of what it holds: a bound, or whether NULL is in it. */
function dependsOnOthers(partition: UserPartition): boolean {
  return partition.kind === 'between' ? partition.to === undefined : partition.kind !== 'list';
}

/** Defines again the views of the partitions that are `added`, and of those that the change may affect. */
function redefine(table: PartitionedTable, catalog: Catalog, added: readonly string[] = []): SchemaChange {
  const stale = new Set([...added, ...table.partitioning.partitions.filter(dependsOnOthers).map(({ name }) => name)]);
  const next = dependentViews(table.name, catalog)
    .filter(({ name, partitionOf }) => partitionOf !== undefined && stale.has(name))
    .reduce((changed, { name }) => changed.with({ kind: 'view', definition: viewOfPartition(table, name) }), catalog);
  return schemaChange(next.with({ kind: 'table', definition: table }), { altered: [table] });
}

function nameAt(text: string, { span }: syntax.Located): syntax.QualifiedName {
  return { qualifiers: [], name: { text, span }, span };
}

function deletionOf(table: PartitionedTable, names: readonly string[], node: syntax.Located): syntax.Delete {
  const where = parseExpression(conditionOfPartitions(table, names));
  const unused = { with: undefined, alias: undefined, using: [], returning: [] };
  return { kind: 'delete', table: nameAt(table.name, node), where, ...unused, span: node.span };
}

/** Rows of other partitions that now belong to the new ones move there. */
function bindAdd(
  before: PartitionedTable,
  partitions: readonly syntax.PartitionDefinition[],
  node: syntax.Located,
  binding: Binding,
  catalog = binding.catalog,
): BoundUpdate {
  const table = addPartitions(before, partitions, catalog);
  const names = partitions.map(({ name }) => name.text);
  const update = bindRelocation(deletionOf(table, names, node), table.partitioning.column, binding);
  return { ...update, table, change: redefine(table, catalog, names) };
}

function bindTruncate(
  table: PartitionedTable,
  names: readonly string[],
  node: syntax.Located,
  binding: Binding,
): BoundDelete {
  return bindDelete(deletionOf(table, names, node), binding);
}

function bindDrop(
  before: PartitionedTable,
  names: readonly string[],
  node: syntax.Located & { readonly cascade?: boolean },
  binding: Binding,
): BoundDelete {
  const partitions = before.partitioning.partitions.filter(({ name }) => !names.includes(name));
  const table = { ...before, partitioning: { ...before.partitioning, partitions } };
  const views = dependentViews(table.name, binding.catalog)
    .filter(({ name, partitionOf }) => partitionOf !== undefined && names.includes(name))
    .map((definition) => ({ kind: 'view', definition }) as const);
  const { catalog } = dropEntries(views, binding.catalog, { cascade: node.cascade ?? false, node });
  return { ...bindTruncate(before, names, node, binding), table, change: redefine(table, catalog) };
}

export function bindAlterPartitions(node: syntax.AlterPartitions, binding: Binding): BoundPartitionChange {
  const { catalog } = binding;
  if (node.ifExists && !catalog.entry(catalogName(node.table))) return schemaChange(catalog);
  const [table, { change }] = [requirePartitioned(catalog, node.table), node];
  if (change.action === 'add') return bindAdd(table, change.partitions, node, binding);
  const names = declaredNames(table, change.names, change.ifExists);
  return (change.action === 'drop' ? bindDrop : bindTruncate)(table, names, node, binding);
}

export function bindCreatePartition(node: syntax.CreatePartition, binding: Binding): BoundPartitionChange {
  const { catalog } = binding;
  const name = { text: catalogName(node.table), span: node.table.span };
  if (node.ifNotExists && catalog.entry(name.text)) return schemaChange(catalog);
  requireUnusedName(catalog, node.table);
  const table = requirePartitioned(catalog, node.parent);
  const named = catalog.with({ kind: 'view', definition: viewOfPartition(table, name.text) });
  return bindAdd(table, [{ name, values: node.values }], node, binding, named);
}

/** `DROP TABLE p` or `TRUNCATE p`, if `PARTITION OF` made `p`. */
export function bindAsPartition(node: syntax.Drop | syntax.Truncate, binding: Binding): BoundDelete | undefined {
  const { catalog } = binding;
  const targets = node.kind === 'truncate' ? node.tables : node.object === 'table' ? node.names : [];
  const views = targets.map((name) => catalog.entry(catalogName(name))?.definition);
  const parents = new Set(views.map((view) => (view && 'partitionOf' in view ? view.partitionOf : undefined)));
  const [parent] = parents;
  if (parents.size !== 1 || parent === undefined) return undefined;
  const table = requirePartitioned(catalog, nameAt(parent, node));
  const names = views.flatMap((view) => view?.name ?? []);
  return (node.kind === 'drop' ? bindDrop : bindTruncate)(table, names, node, binding);
}
