import type { Drop, Located } from '@planisphere/sql-parser';
import type { Catalog, CatalogEntry } from '../../catalog/catalog.js';
import type { ForeignKey, TableDefinition, ViewDefinition } from '../../catalog/table.js';
import type { SchemaChange } from '../bound-statement.js';
import { fail } from '../failures.js';
import { catalogName, failMissing, failWrongKind } from '../names/catalog-names.js';
import { sameColumns } from './constraints.js';
import { schemaChange } from './schema-change.js';

interface DropOptions {
  readonly cascade: boolean;
  readonly node: Located;
}

export function dependentViews(name: string, catalog: Catalog): ViewDefinition[] {
  return catalog
    .entries()
    .flatMap((entry) =>
      entry.kind === 'view' && entry.definition.dependencies.includes(name) ? [entry.definition] : [],
    );
}

function requireCascade(dependent: string, name: string, { cascade, node }: DropOptions): void {
  if (!cascade) fail('INVALID_QUERY', `${dependent} depends on "${name}"; drop it first, or use CASCADE`, node);
}

/** The names of the entries, of the views that read them, and of their indexes. */
function namesToDrop(entries: readonly CatalogEntry[], catalog: Catalog, options: DropOptions): Set<string> {
  const names = new Set(entries.map(({ definition }) => definition.name));
  for (const name of names) {
    for (const view of dependentViews(name, catalog)) {
      if (!names.has(view.name) && view.partitionOf === undefined) requireCascade(`view "${view.name}"`, name, options);
      names.add(view.name);
    }
  }
  for (const entry of catalog.entries()) {
    if (entry.kind === 'index' && names.has(entry.definition.table)) names.add(entry.definition.name);
  }
  return names;
}

function withoutIndexKeys(table: TableDefinition, entries: readonly CatalogEntry[]): TableDefinition {
  const uniqueKeys = table.uniqueKeys.filter(
    (key) =>
      !entries.some(
        ({ kind, definition }) =>
          kind === 'index' && definition.unique && definition.table === table.name && definition.name === key.name,
      ),
  );
  return uniqueKeys.length === table.uniqueKeys.length ? table : { ...table, uniqueKeys };
}

/** The table without the foreign keys whose table or key is gone. */
function withoutDanglingKeys(
  table: TableDefinition,
  remaining: ReadonlyMap<string, TableDefinition>,
  options: DropOptions,
): TableDefinition {
  const holds = ({ referencedTable, referencedColumns, enforced }: ForeignKey): boolean => {
    const parent = remaining.get(referencedTable);
    if (!parent) return false;
    return !enforced || parent.uniqueKeys.some((key) => key.enforced && sameColumns(key.columns, referencedColumns));
  };
  const dangling = table.foreignKeys.find((key) => !holds(key));
  if (!dangling) return table;
  requireCascade(`foreign key "${dangling.name}" of table "${table.name}"`, dangling.referencedTable, options);
  return { ...table, foreignKeys: table.foreignKeys.filter(holds) };
}

export function dropEntries(entries: readonly CatalogEntry[], catalog: Catalog, options: DropOptions): SchemaChange {
  const names = namesToDrop(entries, catalog, options);
  const tables = catalog.tables();
  const kept = tables.filter(({ name }) => !names.has(name));
  const remaining = new Map(kept.map((table) => [table.name, withoutIndexKeys(table, entries)]));
  const altered = [...remaining.values()]
    .map((table) => withoutDanglingKeys(table, remaining, options))
    .filter((table, index) => table !== kept[index]);
  let next = catalog;
  for (const name of names) next = next.without(name);
  for (const definition of altered) next = next.with({ kind: 'table', definition });
  return schemaChange(next, { dropped: tables.filter(({ name }) => names.has(name)), altered });
}

export function bindDrop(node: Drop, catalog: Catalog): SchemaChange {
  const entries = node.names.flatMap((name) => {
    const entry = catalog.entry(catalogName(name));
    if (!entry) return node.ifExists ? [] : failMissing(catalog, node.object, name);
    return entry.kind === node.object ? [entry] : failWrongKind(entry, node.object, name);
  });
  return dropEntries(entries, catalog, { cascade: node.cascade, node });
}
