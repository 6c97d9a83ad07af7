import type { Expression } from '../tree/expressions.js';
import type { Copy, Delete, Insert, Statement, Update } from '../tree/statements.js';
import {
  printAlterTable,
  printCreateIndex,
  printCreateTable,
  printCreateTableAs,
  printCreateView,
  printRedistribution,
} from './definitions.js';
import { printFile, printOption } from './files.js';
import { printAlterPartitions, printCreatePartition } from './partitions.js';
import { printAfter, printExpression } from './expressions.js';
import { printFromItem, printQuery, printSelectItem, printSubquery, printWith } from './queries.js';
import { bracketed, clause, commas, printName, printNames, printPath, quoteString, words } from './words.js';
import { printWorkloadDefinition } from './workloads.js';

/** SQL that parses to the same tree, spans aside. */
export function print(node: Statement | Expression): string {
  switch (node.kind) {
    case 'query':
      return printQuery(node);
    case 'insert':
    case 'update':
    case 'delete':
      return words(printWith(node.with), printChange(node), clause('RETURNING', node.returning, printSelectItem));
    case 'truncate':
      return words('TRUNCATE', commas(node.tables, printPath), node.cascade && 'CASCADE');
    case 'copy':
      return printCopy(node);
    case 'createTable':
      return printCreateTable(node);
    case 'createTableAs':
      return printCreateTableAs(node);
    case 'createPartition':
      return printCreatePartition(node);
    case 'createView':
      return printCreateView(node);
    case 'createIndex':
      return printCreateIndex(node);
    case 'createSchema':
      return words('CREATE SCHEMA', node.ifNotExists && 'IF NOT EXISTS', printName(node.name));
    case 'comment': {
      const text = node.text === undefined ? 'NULL' : quoteString(node.text);
      return words('COMMENT ON', node.object.toUpperCase(), printPath(node.name), 'IS', text);
    }
    case 'alterTable':
      return printAlterTable(node);
    case 'alterPartitions':
      return printAlterPartitions(node);
    case 'redistribute':
    case 'cancelRedistribution':
      return printRedistribution(node);
    case 'repartition':
      return `ALTER DATABASE SET PARTITIONS = ${quoteString(node.count)}`;
    case 'drop':
      return words(
        'DROP',
        node.object.toUpperCase(),
        node.ifExists && 'IF EXISTS',
        commas(node.names, printPath),
        node.cascade && 'CASCADE',
      );
    case 'explain':
      return words('EXPLAIN', bracketed(node.options, printOption), print(node.statement));
    case 'analyze':
      return words('ANALYZE', commas(node.tables, printPath));
    case 'set':
      return `SET ${printName(node.name)} = ${node.value === undefined ? 'DEFAULT' : quoteString(node.value)}`;
    case 'show':
      return `SHOW ${node.name ? printName(node.name) : 'ALL'}`;
    case 'showTables':
      return 'SHOW TABLES';
    case 'describe':
      if (node.subject.kind === 'file') return `DESCRIBE ${printFile(node.subject)}`;
      return `DESCRIBE ${node.subject.kind === 'table' ? printPath(node.subject.table) : printQuery(node.subject)}`;
    case 'transaction':
      return words(node.action.toUpperCase(), node.readOnly && 'READ ONLY');
    case 'workloadDefinition':
      return printWorkloadDefinition(node);
    case 'cancelQuery':
      return `CANCEL QUERY ${printExpression(node.id)}`;
    default:
      return printExpression(node);
  }
}

function printChange(node: Insert | Update | Delete): string {
  const table = printPath(node.table);
  if (node.kind === 'insert') {
    return words(
      'INSERT INTO',
      table,
      printNames(node.columns),
      node.source ? printQuery(node.source) : 'DEFAULT VALUES',
    );
  }
  const target = words(table, node.alias && `AS ${printName(node.alias)}`);
  const where = printAfter('WHERE', node.where);
  if (node.kind === 'delete') return words('DELETE FROM', target, clause('USING', node.using, printFromItem), where);
  const assignments = commas(
    node.assignments,
    ({ column, value }) => `${printName(column)} = ${printExpression(value)}`,
  );
  return words('UPDATE', target, 'SET', assignments, clause('FROM', node.from, printFromItem), where);
}

function printCopy({ subject, direction, path, options }: Copy): string {
  const copied =
    subject.kind === 'query' ? printSubquery(subject) : words(printPath(subject.table), printNames(subject.columns));
  return words('COPY', copied, direction.toUpperCase(), quoteString(path), bracketed(options, printOption));
}
