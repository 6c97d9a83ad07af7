import type { Expression } from '../tree/expressions.js';
import type {
  AlterPartitions,
  CreatePartition,
  PartitionDefinition,
  Partitioning,
  PartitionValues,
} from '../tree/partitions.js';
import { printExpression } from './expressions.js';
import { bracketed, commas, printName, printPath, words } from './words.js';

export function printPartitioning(node: Partitioning | undefined): string {
  if (node === undefined) return '';
  const head = `PARTITION BY ${node.method.toUpperCase()} (${printName(node.column)})`;
  return words(head, bracketed(node.partitions, printPartition));
}

export function printCreatePartition({ ifNotExists, table, parent, values }: CreatePartition): string {
  const head = words('CREATE TABLE', ifNotExists && 'IF NOT EXISTS', printPath(table));
  return words(head, 'PARTITION OF', printPath(parent), values.kind !== 'default' && 'FOR', printValues(values));
}

export function printAlterPartitions({ ifExists, table, change }: AlterPartitions): string {
  const head = words('ALTER TABLE', ifExists && 'IF EXISTS', printPath(table), change.action.toUpperCase());
  return change.action === 'add'
    ? words(head, 'PARTITION', bracketed(change.partitions, printPartition))
    : words(head, 'PARTITION', change.ifExists && 'IF EXISTS', commas(change.names, printName));
}

function printPartition({ name, values }: PartitionDefinition): string {
  return words('PARTITION', printName(name), printValues(values));
}

function printBound(bound: Expression | undefined, unbounded: string): string {
  return `(${bound ? printExpression(bound) : unbounded})`;
}

function printValues(node: PartitionValues): string {
  switch (node.kind) {
    case 'below':
      return `VALUES LESS THAN ${printBound(node.to, 'MAXVALUE')}`;
    case 'between':
      return `VALUES FROM ${printBound(node.from, 'MINVALUE')} TO ${printBound(node.to, 'MAXVALUE')}`;
    case 'list':
      return `VALUES IN ${bracketed(node.values, printExpression)}`;
    case 'default':
      return 'DEFAULT';
  }
}
