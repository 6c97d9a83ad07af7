import { type Copy, type Explain, parse, parseScript, type Query, type Statement } from '@planisphere/sql-parser';
import { IdSource } from '../algebra/id-source.js';
import type { LogicalQuery } from '../algebra/logical-plan.js';
import type { Catalog } from '../catalog/catalog.js';
import type { BoundCopy, BoundExplain, BoundStatement } from './bound-statement.js';
import { at, fail, failUnsupported, located } from './failures.js';
import { columnPositions, requireTable } from './names/catalog-names.js';
import { bindRelation, finishQuery } from './queries/query.js';
import { Binding, type BindOptions, topLevel } from './scope.js';
import { bindDescribe, bindShowTables } from './statements/describe.js';
import { bindDrop } from './statements/drop.js';
import { bindCreateIndex } from './statements/indexes.js';
import { bindDelete, bindInsert, bindUpdate } from './statements/modifications.js';
import { bindAlterPartitions, bindAsPartition, bindCreatePartition } from './statements/partition-changes.js';
import { bindRedistribution } from './statements/redistribution.js';
import { schemaChange } from './statements/schema-change.js';
import { bindAlterTable, bindCreateTable, bindCreateTableAs, bindTruncatedTables } from './statements/tables.js';
import { bindCreateView } from './statements/views.js';

export type { BindOptions };

const MICROSECONDS_PER_MILLISECOND = 1000;

function startBinding(options: BindOptions): Binding {
  return new Binding(options, (options.now ?? Date.now()) * MICROSECONDS_PER_MILLISECOND);
}

function bindWholeQuery(node: Query, binding: Binding): LogicalQuery {
  return finishQuery(bindRelation(node, topLevel(binding)), binding);
}

function bindCopy(node: Copy, catalog: Catalog): BoundCopy {
  const { subject, path, options, span } = node;
  if (node.direction === 'to' || subject.kind === 'query') failUnsupported('COPY TO', node);
  const table = requireTable(catalog, subject.table);
  const columns = subject.columns.length > 0 ? columnPositions(table, subject.columns) : [...table.columns.keys()];
  const unnumbered = table.columns.find(({ identity }, position) => identity && !columns.includes(position));
  if (unnumbered) failUnsupported(`COPY without values for the identity column "${unnumbered.name}"`, subject);
  return { kind: 'copy', table, columns, path, options, span };
}

function bindExplain(node: Explain, binding: Binding): BoundExplain {
  const statement = bindAnyStatement(node.statement, binding);
  if ('query' in statement) return { kind: 'explain', options: node.options, statement };
  fail('INVALID_QUERY', 'EXPLAIN needs a statement that runs a query', node.statement);
}

function bindAnyStatement(node: Statement, binding: Binding): BoundStatement {
  const { catalog } = binding;
  switch (node.kind) {
    case 'query':
      return { kind: 'query', query: bindWholeQuery(node, binding) };
    case 'describe':
      return { kind: 'query', query: bindDescribe(node, binding) };
    case 'showTables':
      return { kind: 'query', query: bindShowTables(binding) };
    case 'insert':
      return bindInsert(node, binding);
    case 'update':
      return bindUpdate(node, binding);
    case 'delete':
      return bindDelete(node, binding);
    case 'truncate':
      return bindAsPartition(node, binding) ?? { kind: 'truncate', tables: bindTruncatedTables(node, catalog) };
    case 'copy':
      return bindCopy(node, catalog);
    case 'createTable':
      return bindCreateTable(node, catalog, binding.session);
    case 'createTableAs':
      return bindCreateTableAs(node, binding);
    case 'createPartition':
      return bindCreatePartition(node, binding);
    case 'alterPartitions':
      return bindAlterPartitions(node, binding);
    case 'createView':
      return bindCreateView(node, binding);
    case 'createIndex':
      return bindCreateIndex(node, catalog);
    case 'alterTable':
      return bindAlterTable(node, catalog);
    case 'redistribute':
    case 'repartition':
    case 'cancelRedistribution':
      return bindRedistribution(node, catalog);
    // The catalog keeps no comments, and a schema is only a prefix of its tables' names.
    case 'comment':
    case 'createSchema':
      return schemaChange(catalog);
    case 'drop':
      return bindAsPartition(node, binding) ?? bindDrop(node, catalog);
    case 'explain':
      return bindExplain(node, binding);
    case 'analyze': {
      const named = node.tables.map((name) => requireTable(catalog, name));
      return { kind: 'analyze', tables: (named.length > 0 ? named : catalog.tables()).filter(({ files }) => !files) };
    }
    case 'set':
    case 'show':
    case 'transaction':
      return node;
    case 'workloadDefinition':
    case 'cancelQuery':
      return fail('INVALID_QUERY', 'this statement can only be run, and only by a database', node);
  }
}

/** Resolves a statement's names and types. Its errors have spans, which `locateError` turns into positions. */
export function bindStatement(syntax: Statement, options: BindOptions): BoundStatement {
  return at(syntax, () => bindAnyStatement(syntax, startBinding(options)));
}

/** Turns a query's syntax tree into a logical plan. Its errors have spans, as those of `bindStatement` do. */
export function bindQuery(syntax: Query, options: BindOptions): LogicalQuery {
  return at(syntax, () => bindWholeQuery(syntax, startBinding(options)));
}

/** Parses and binds one query. Its errors show their place in the text. */
export function bindSql(sql: string, options: BindOptions): LogicalQuery {
  return located(sql, () => {
    const syntax = parse(sql);
    return syntax.kind === 'query' ? bindQuery(syntax, options) : fail('INVALID_QUERY', 'expected a query', syntax);
  });
}

function applyDefinition(catalog: Catalog, syntax: Statement): Catalog {
  const statement = bindStatement(syntax, { catalog, ids: new IdSource() });
  if (statement.kind === 'schemaChange') return statement.catalog;
  if ('change' in statement && statement.change) return statement.change.catalog;
  if (statement.kind === 'redistribute') {
    return catalog.with({ kind: 'table', definition: { ...statement.table, distribution: statement.distribution } });
  }
  if (statement.kind === 'set' || statement.kind === 'transaction') return catalog;
  fail('INVALID_QUERY', 'a schema holds only CREATE, ALTER and DROP statements', syntax);
}

/** The catalog after a script of definitions. */
export function applySchema(catalog: Catalog, ddl: string): Catalog {
  return located(ddl, () => parseScript(ddl).reduce(applyDefinition, catalog));
}
