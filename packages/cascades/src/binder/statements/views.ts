import { type CreateView, print } from '@planisphere/sql-parser';
import { IdSource } from '../../algebra/id-source.js';
import { nameKey } from '../../catalog/names.js';
import type { ViewDefinition } from '../../catalog/table.js';
import { sameType } from '../../types/coercion.js';
import type { SchemaChange } from '../bound-statement.js';
import { fail } from '../failures.js';
import { catalogName, requireUnusedName } from '../names/catalog-names.js';
import { bindRelation } from '../queries/query.js';
import { filesIn, referencedFiles } from '../referenced-files.js';
import { Binding, type BindOptions, topLevel } from '../scope.js';
import { dependentViews } from './drop.js';
import { bindLifetime } from './lifetime.js';
import { schemaChange } from './schema-change.js';
import { definedColumns } from './tables.js';

/** The views that read a replaced one are bound again when they are used, so they must find the same columns. */
function requireReplaceable(
  old: ViewDefinition,
  columns: ViewDefinition['columns'],
  node: CreateView,
  binding: Binding,
): void {
  if (binding.views.has(old.name)) fail('INVALID_QUERY', `view "${old.name}" would read itself`, node.view);
  const [reader] = dependentViews(old.name, binding.catalog);
  const isKept = ({ name, type }: ViewDefinition['columns'][number], position: number): boolean =>
    nameKey(name) === nameKey(columns[position].name) && sameType(type, columns[position].type);
  if (reader && !(columns.length === old.columns.length && old.columns.every(isKept))) {
    fail('INVALID_QUERY', `view "${reader.name}" reads "${old.name}", so its columns cannot change`, node.view);
  }
}

export function bindCreateView(
  node: CreateView,
  { catalog, computedViews, session }: Pick<BindOptions, 'catalog' | 'computedViews' | 'session'>,
): SchemaChange {
  const entry = catalog.entry(catalogName(node.view));
  if (entry && node.ifNotExists) return schemaChange(catalog);
  const old = node.orReplace && entry?.kind === 'view' ? entry.definition : undefined;
  if (!old) requireUnusedName(catalog, node.view);
  const binding = new Binding({ catalog, computedViews, ids: new IdSource() }, undefined);
  const columns = definedColumns(bindRelation(node.query, topLevel(binding)), node);
  if (old) requireReplaceable(old, columns, node, binding);
  const name = old?.name ?? catalogName(node.view);
  const overFiles = referencedFiles(node, catalog).tables.length > 0 && {
    files: filesIn(node),
    namedColumns: node.columns.length,
  };
  const [dependencies, lifetime] = [[...binding.dependencies], bindLifetime(node.view, node, { catalog, session })];
  const definition = { name, columns, sql: print(node.query), dependencies, ...overFiles, ...lifetime };
  return schemaChange(catalog.with({ kind: 'view', definition }));
}
