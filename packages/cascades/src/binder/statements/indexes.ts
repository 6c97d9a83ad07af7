import type { CreateIndex } from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import type { SchemaChange } from '../bound-statement.js';
import { fail, failUnsupported } from '../failures.js';
import { requireTable, requireUnusedName } from '../names/catalog-names.js';
import { generatedName, hasConstraint } from './constraints.js';
import { schemaChange } from './schema-change.js';
import { bindRowCondition, bindRowValue } from './stored-expressions.js';

export function bindCreateIndex(node: CreateIndex, catalog: Catalog): SchemaChange {
  const { unique, where } = node;
  const table = requireTable(catalog, node.table);
  if (node.name) {
    if (node.ifNotExists && catalog.entry(node.name.text)) return schemaChange(catalog);
    requireUnusedName(catalog, { qualifiers: [], name: node.name, span: node.name.span });
  }
  if (where) bindRowCondition(where, 'an index', table, catalog);
  if (where && unique) failUnsupported('a unique index with WHERE', where);
  const positions = node.keys.flatMap(({ expression }) => {
    const key = bindRowValue(expression, 'an index', table, catalog);
    if (key.kind === 'column') return [key.id];
    return unique ? failUnsupported('a unique index on an expression', expression) : [];
  });
  const columns = [...new Set(positions)];
  const isTaken = (name: string): boolean => catalog.entry(name) !== undefined || hasConstraint(table, name);
  const name = node.name?.text ?? generatedName(table, columns, 'idx', isTaken);
  const next = catalog.with({ kind: 'index', definition: { name, table: table.name, unique } });
  if (!unique) return schemaChange(next);
  if (isTaken(name)) fail('ALREADY_EXISTS', `constraint "${name}" already exists`, node.name ?? node);
  const keyed = { ...table, uniqueKeys: [...table.uniqueKeys, { name, columns, primary: false, enforced: true }] };
  return schemaChange(next.with({ kind: 'table', definition: keyed }), { altered: [keyed] });
}
