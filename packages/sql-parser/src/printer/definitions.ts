import type {
  AlterTable,
  CancelRedistribution,
  ColumnDefinition,
  Constraint,
  CreateIndex,
  CreateTable,
  CreateTableAs,
  CreateView,
  Distribution,
  Redistribute,
} from '../tree/statements.js';
import { printOrderItem } from './calls.js';
import { printAfter, printArithmetic, printExpression, printType } from './expressions.js';
import { printOption } from './files.js';
import { printPartitioning } from './partitions.js';
import { printQuery } from './queries.js';
import { bracketed, commas, printName, printNames, printPath, quoteString, words } from './words.js';

export function printCreateTable(node: CreateTable): string {
  const elements = [...node.columns.map(printColumn), ...node.constraints.map(printConstraint)];
  if (node.location) {
    const { path, options } = node.location;
    return words(
      printCreate(node, 'EXTERNAL TABLE'),
      printPath(node.table),
      bracketed(elements, String),
      `LOCATION ${quoteString(path)}`,
      options.length > 0 && `WITH ${bracketed(options, printOption)}`,
    );
  }
  return words(
    printCreate(node, 'TABLE'),
    printPath(node.table),
    `(${elements.join(', ')})`,
    printDistribution(node.distribution),
    printPartitioning(node.partitioning),
  );
}

export function printCreateTableAs(node: CreateTableAs): string {
  const head = words(printCreate(node, 'TABLE'), printPath(node.table), printNames(node.columns));
  return words(
    head,
    'AS',
    printQuery(node.query),
    !node.withData && 'WITH NO DATA',
    printDistribution(node.distribution),
    printPartitioning(node.partitioning),
  );
}

export function printCreateView(node: CreateView): string {
  return words(printCreate(node, 'VIEW'), printPath(node.view), printNames(node.columns), 'AS', printQuery(node.query));
}

export function printCreateIndex({ unique, ifNotExists, name, table, keys, where }: CreateIndex): string {
  const head = words('CREATE', unique && 'UNIQUE', 'INDEX', ifNotExists && 'IF NOT EXISTS', name && printName(name));
  return words(head, 'ON', printPath(table), bracketed(keys, printOrderItem), printAfter('WHERE', where));
}

export function printAlterTable({ ifExists, table, addedConstraints }: AlterTable): string {
  const additions = commas(addedConstraints, (constraint) => `ADD ${printConstraint(constraint)}`);
  return words('ALTER TABLE', ifExists && 'IF EXISTS', printPath(table), additions);
}

export function printRedistribution(node: Redistribute | CancelRedistribution): string {
  return words(
    node.table ? words('ALTER TABLE', node.ifExists && 'IF EXISTS', printPath(node.table)) : 'ALTER DATABASE',
    node.kind === 'redistribute' ? `SET ${printDistribution(node.distribution)}` : 'CANCEL REDISTRIBUTION',
  );
}

function printCreate(
  { orReplace, temporary, ifNotExists }: CreateTable | CreateTableAs | CreateView,
  object: string,
): string {
  return words('CREATE', orReplace && 'OR REPLACE', temporary && 'TEMPORARY', object, ifNotExists && 'IF NOT EXISTS');
}

function printColumn(column: ColumnDefinition): string {
  const defaultClause = column.default && `DEFAULT ${printArithmetic(column.default)}`;
  const identity = column.identity && `GENERATED ${column.identity.toUpperCase()} AS IDENTITY`;
  return words(printName(column.name), printType(column.type), defaultClause, identity, column.notNull && 'NOT NULL');
}

function printConstraint(constraint: Constraint): string {
  const { name, enforced } = constraint;
  return words(name && `CONSTRAINT ${printName(name)}`, printConstraintBody(constraint), !enforced && 'NOT ENFORCED');
}

function printConstraintBody(constraint: Constraint): string {
  switch (constraint.kind) {
    case 'primaryKey':
      return `PRIMARY KEY ${printNames(constraint.columns)}`;
    case 'unique':
      return `UNIQUE ${printNames(constraint.columns)}`;
    case 'check':
      return `CHECK (${printExpression(constraint.condition)})`;
    case 'foreignKey': {
      const referenced = words(printPath(constraint.referencedTable), printNames(constraint.referencedColumns));
      return `FOREIGN KEY ${printNames(constraint.columns)} REFERENCES ${referenced}`;
    }
  }
}

function printDistribution(distribution: Distribution | undefined): string {
  if (distribution === undefined) return '';
  if (distribution.kind === 'hash') return `DISTRIBUTED BY ${printNames(distribution.columns)}`;
  return distribution.kind === 'replicated' ? 'DISTRIBUTED REPLICATED' : 'DISTRIBUTED RANDOMLY';
}
