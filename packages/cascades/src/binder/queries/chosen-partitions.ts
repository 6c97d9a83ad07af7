import { type DerivedTable, type Name, parse, type TableReference } from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import { fail } from '../failures.js';
import { queryOfPartitions } from '../statements/partition-rows.js';
import { declaredNames, requirePartitioned } from '../statements/partitioning.js';

/** `t PARTITION (p, ...)`, as the subquery that gives those partitions' rows. */
export function chosenPartitions(node: TableReference, names: readonly Name[], catalog: Catalog): DerivedTable {
  const table = requirePartitioned(catalog, node.table);
  const query = parse(queryOfPartitions(table, declaredNames(table, names, false)));
  if (query.kind !== 'query') fail('INTERNAL', `the rows of a partition came as ${query.kind}`, node);
  const alias = node.alias ?? { name: node.table.name, columns: [] };
  return { kind: 'derived', lateral: false, query, alias, span: node.span };
}
