import type * as syntax from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import { nameKey } from '../../catalog/names.js';
import { PartitionMap } from '../../catalog/partitioning.js';
import type { ColumnDefinition, TableDefinition, TablePartitioning, UserPartition } from '../../catalog/table.js';
import { simplifyScalar } from '../../rewrite/rewrite.js';
import { constantValue } from '../../scalar/constant.js';
import type { Constant } from '../../scalar/scalar.js';
import { comparatorFor } from '../../types/order.js';
import { fail, failUnknown } from '../failures.js';
import { checkLimit } from '../limits.js';
import { columnPositions, requireTable } from '../names/catalog-names.js';
import { bindColumnValue } from './stored-expressions.js';

export interface PartitionedTable extends TableDefinition {
  readonly partitioning: TablePartitioning;
}

const SPELLINGS = { range: 'VALUES LESS THAN (...) or VALUES FROM (...) TO (...)', list: 'VALUES IN (...)' };

export function requirePartitioned(catalog: Catalog, name: syntax.QualifiedName): PartitionedTable {
  const table = requireTable(catalog, name);
  const { partitioning } = table;
  return partitioning
    ? { ...table, partitioning }
    : fail('INVALID_QUERY', `table "${table.name}" has no PARTITION BY`, name);
}

export function declaredNames(table: PartitionedTable, names: readonly syntax.Name[], ifExists: boolean): string[] {
  const declared = new Map(table.partitioning.partitions.map(({ name }) => [nameKey(name), name]));
  return names.flatMap((name) => {
    const found = declared.get(nameKey(name.text));
    if (found !== undefined || ifExists) return found ?? [];
    failUnknown('UNKNOWN_TABLE', `table "${table.name}" has no partition "${name.text}"`, name, declared.values());
  });
}

function bindValue(node: syntax.Expression, column: ColumnDefinition, catalog: Catalog): Constant {
  const value = simplifyScalar(bindColumnValue(node, 'PARTITION', column, catalog));
  if (value.kind === 'constant') return value;
  fail('INVALID_QUERY', `a partition's values must be constants that fit column "${column.name}"`, node);
}

function bindPartition(
  { name: { text: name }, values: node }: syntax.PartitionDefinition,
  column: ColumnDefinition,
  catalog: Catalog,
): UserPartition {
  const bindBound = (bound: syntax.Expression | undefined): Constant | undefined => {
    const value = bound && bindValue(bound, column, catalog);
    return value?.literal === null ? fail('INVALID_QUERY', 'the bound of a range cannot be NULL', node) : value;
  };
  switch (node.kind) {
    case 'below':
      return { kind: 'below', name, to: bindBound(node.to) };
    case 'between': {
      const [from, to] = [bindBound(node.from), bindBound(node.to)];
      const isEmpty = from && to && comparatorFor(column.type)(constantValue(from), constantValue(to)) >= 0;
      if (isEmpty) fail('INVALID_QUERY', `the range of partition "${name}" is empty`, node);
      return { kind: 'between', name, from, to };
    }
    case 'list':
      return { kind: 'list', name, values: node.values.map((value) => bindValue(value, column, catalog)) };
    case 'default':
      return { kind: 'default', name };
  }
}

export function partitionMapOf({ partitioning, columns }: PartitionedTable): PartitionMap {
  return PartitionMap.of(partitioning, columns[partitioning.column].type);
}

/** Two partitions that both claim some rows. */
function findRivals(table: PartitionedTable): readonly string[] | undefined {
  const namesOf = (claims: (partition: UserPartition) => boolean): string[] =>
    table.partitioning.partitions.filter(claims).map(({ name }) => name);
  const defaults = namesOf(({ kind }) => kind === 'default');
  const ofNull = namesOf(
    (partition) => 'values' in partition && partition.values.some(({ literal }) => literal === null),
  );
  return [defaults, ofNull].find(({ length }) => length > 1) ?? partitionMapOf(table).findOverlap();
}

export function addPartitions(
  table: PartitionedTable,
  nodes: readonly syntax.PartitionDefinition[],
  catalog: Catalog,
): PartitionedTable {
  const { method, column, partitions } = table.partitioning;
  const taken = new Set(partitions.map(({ name }) => nameKey(name)));
  const added = nodes.map((node) => {
    const { name, values } = node;
    if (taken.has(nameKey(name.text)))
      fail('ALREADY_EXISTS', `table "${table.name}" already has a partition "${name.text}"`, name);
    checkLimit(taken.add(nameKey(name.text)).size, 'partitions of one table', name);
    if (values.kind !== 'default' && (values.kind === 'list') !== (method === 'list'))
      fail('INVALID_QUERY', `a ${method.toUpperCase()} partition needs ${SPELLINGS[method]}`, values);
    return bindPartition(node, table.columns[column], catalog);
  });
  const extended = { ...table, partitioning: { method, column, partitions: [...partitions, ...added] } };
  const kinds = new Set(extended.partitioning.partitions.map(({ kind }) => kind));
  if (kinds.has('below') && kinds.has('between'))
    fail('INVALID_QUERY', 'the ranges of a table must all use LESS THAN, or all FROM ... TO', nodes[0].values);
  const rivals = findRivals(extended);
  if (!rivals) return extended;
  const [first, second] = rivals;
  const culprit = nodes.findLast(({ name }) => rivals.includes(name.text)) ?? nodes[0];
  const fault =
    first === second ? `partition "${first}" lists a value twice` : `partitions "${first}" and "${second}" overlap`;
  fail('INVALID_QUERY', fault, culprit.values);
}

export function bindPartitioning(
  table: TableDefinition,
  node: syntax.Partitioning | undefined,
  catalog: Catalog,
): TableDefinition {
  if (!node) return table;
  const [column] = columnPositions(table, [node.column]);
  const partitioning = { method: node.method, column, partitions: [] };
  return addPartitions({ ...table, partitioning }, node.partitions, catalog);
}
