import type * as syntax from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import type { ColumnDefinition, TableDefinition, TableDistribution } from '../../catalog/table.js';
import { isIntegerType } from '../../types/coercion.js';
import type { BoundCreateTableAs, SchemaChange } from '../bound-statement.js';
import { checkLimit } from '../limits.js';
import { fail } from '../failures.js';
import {
  catalogName,
  columnPositions,
  requireDistinctNames,
  requireTable,
  requireUnusedName,
} from '../names/catalog-names.js';
import { bindType, serialType } from '../names/data-types.js';
import { renamed } from '../names/namespace.js';
import { bindRelation, finishQuery } from '../queries/query.js';
import type { Relation } from '../relation.js';
import { type Binding, topLevel } from '../scope.js';
import { addConstraints } from './constraints.js';
import { dropEntries } from './drop.js';
import { bindLifetime } from './lifetime.js';
import { bindPartitioning } from './partitioning.js';
import { schemaChange } from './schema-change.js';
import { bindColumnValue } from './stored-expressions.js';

type Creation = syntax.CreateTable | syntax.CreateTableAs;

export function bindDistribution(
  node: syntax.Distribution | undefined,
  table: Pick<TableDefinition, 'name' | 'columns'>,
): TableDistribution {
  if (node?.kind === 'hash') return { kind: 'hashed', columns: columnPositions(table, node.columns) };
  return { kind: node?.kind === 'replicated' ? 'replicated' : 'arbitrary' };
}

function newTable(
  node: Creation,
  columns: readonly ColumnDefinition[],
  catalog: Catalog,
  session: string | undefined,
): TableDefinition {
  if (columns.length === 0 && !('location' in node))
    fail('INVALID_QUERY', 'a table needs at least one column', node.table);
  checkLimit(columns.length, 'columns', node.table);
  const name = catalogName(node.table);
  const distribution = bindDistribution(node.distribution, { name, columns });
  const lifetime = bindLifetime(node.table, node, { catalog, session });
  const table = { name, columns, uniqueKeys: [], foreignKeys: [], checks: [], distribution, ...lifetime };
  return bindPartitioning(table, node.partitioning, catalog);
}

/** The change that frees the table's name, or undefined if IF NOT EXISTS finds it taken. */
function makeRoom({ table: name, orReplace, ifNotExists }: Creation, catalog: Catalog): SchemaChange | undefined {
  const entry = catalog.entry(catalogName(name));
  if (entry && ifNotExists) return undefined;
  if (orReplace && entry?.kind === 'table') return dropEntries([entry], catalog, { cascade: false, node: name });
  requireUnusedName(catalog, name);
  return schemaChange(catalog);
}

function create(room: SchemaChange, table: TableDefinition): SchemaChange {
  return { ...room, catalog: room.catalog.with({ kind: 'table', definition: table }), created: [table] };
}

function bindColumnDefinition(node: syntax.ColumnDefinition, catalog: Catalog): ColumnDefinition {
  const name = node.name.text;
  const serial = serialType(node.type);
  const column = { name, type: serial ?? bindType(node.type, catalog.declarations.types), notNull: node.notNull };
  if (node.default) return { ...column, default: bindColumnValue(node.default, 'DEFAULT', column, catalog) };
  const identity = node.identity ?? (serial && 'by default');
  if (!identity) return column;
  if (!isIntegerType(column.type)) fail('INVALID_QUERY', 'an identity column must have an integer type', node.type);
  return { ...column, notNull: true, identity };
}

export function bindCreateTable(node: syntax.CreateTable, catalog: Catalog, session?: string): SchemaChange {
  const room = makeRoom(node, catalog);
  if (!room) return schemaChange(catalog);
  requireDistinctNames(
    node.columns.map(({ name }) => name),
    'column',
  );
  const columns = node.columns.map((column) => bindColumnDefinition(column, catalog));
  const table = addConstraints(newTable(node, columns, catalog, session), node.constraints, room.catalog);
  return create(room, node.location ? externalTable(table, node.location, node) : table);
}

/** Others may change the files, so nothing could keep a promise about their rows. */
function externalTable(table: TableDefinition, files: syntax.FileLocation, node: syntax.CreateTable): TableDefinition {
  if (table.checks.length > 0 || [...table.uniqueKeys, ...table.foreignKeys].some(({ enforced }) => enforced)) {
    fail('INVALID_QUERY', 'an external table can have no CHECK, and only keys that are NOT ENFORCED', node.table);
  }
  if (table.columns.some((column) => column.default || column.identity)) {
    fail('INVALID_QUERY', 'the columns of an external table can have no default', node.table);
  }
  return { ...table, files };
}

/** The columns of a table or a view that a query defines. */
export function definedColumns(
  { outputs }: Relation,
  { columns: list, query }: syntax.CreateTableAs | syntax.CreateView,
): Pick<ColumnDefinition, 'name' | 'type'>[] {
  const names = renamed(
    outputs.map(({ name }) => name),
    list,
  );
  requireDistinctNames(
    names.map((text, position) => list[position] ?? { text, span: query.span }),
    'column',
  );
  return names.map((name, position) => ({ name, type: outputs[position].column.type }));
}

export function bindCreateTableAs(node: syntax.CreateTableAs, binding: Binding): BoundCreateTableAs | SchemaChange {
  const room = makeRoom(node, binding.catalog);
  if (!room) return schemaChange(binding.catalog);
  const rows = bindRelation(node.query, topLevel(binding));
  const table = newTable(
    node,
    definedColumns(rows, node).map((column) => ({ ...column, notNull: false })),
    binding.catalog,
    binding.session,
  );
  const change = create(room, table);
  return node.withData ? { kind: 'createTableAs', change, table, query: finishQuery(rows, binding) } : change;
}

export function bindAlterTable(node: syntax.AlterTable, catalog: Catalog): SchemaChange {
  if (node.ifExists && !catalog.entry(catalogName(node.table))) return schemaChange(catalog);
  const table = addConstraints(requireTable(catalog, node.table), node.addedConstraints, catalog);
  return schemaChange(catalog.with({ kind: 'table', definition: table }), { altered: [table] });
}

export function bindTruncatedTables(node: syntax.Truncate, catalog: Catalog): TableDefinition[] {
  const tables = new Set(node.tables.map((name) => requireTable(catalog, name)));
  for (const { name } of tables) {
    for (const child of catalog.tables()) {
      if (tables.has(child) || !child.foreignKeys.some((key) => key.enforced && key.referencedTable === name)) continue;
      if (!node.cascade) {
        fail('CONSTRAINT_VIOLATION', `table "${child.name}" refers to "${name}"; truncate both, or use CASCADE`, node);
      }
      tables.add(child);
    }
  }
  return [...tables];
}
