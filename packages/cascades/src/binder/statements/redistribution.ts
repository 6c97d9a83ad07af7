import type * as syntax from '@planisphere/sql-parser';
import type { Catalog } from '../../catalog/catalog.js';
import type { BoundCancelRedistribution, BoundRedistribution, SchemaChange } from '../bound-statement.js';
import { fail } from '../failures.js';
import { MAX_PARTITIONS } from '../limits.js';
import { catalogName, requireTable } from '../names/catalog-names.js';
import { schemaChange } from './schema-change.js';
import { bindDistribution } from './tables.js';

function bindRepartition(node: syntax.Repartition): BoundRedistribution {
  const partitions = /^\d+$/.test(node.count) ? Number(node.count) : 0;
  if (partitions >= 1 && partitions <= MAX_PARTITIONS) return { kind: 'repartition', partitions };
  fail('INVALID_ARGUMENT', `partitions must be a whole number from 1 to ${MAX_PARTITIONS}, but is ${node.count}`, node);
}

export function bindRedistribution(
  node: syntax.Redistribute | syntax.Repartition | syntax.CancelRedistribution,
  catalog: Catalog,
): BoundRedistribution | BoundCancelRedistribution | SchemaChange {
  if (node.kind === 'repartition') return bindRepartition(node);
  if (!node.table) return { kind: 'cancelRedistribution', table: undefined };
  if (node.ifExists && !catalog.entry(catalogName(node.table))) return schemaChange(catalog);
  const table = requireTable(catalog, node.table);
  if (table.files) fail('INVALID_QUERY', `table "${table.name}" is external, and can only be read`, node.table);
  if (node.kind === 'cancelRedistribution') return { kind: 'cancelRedistribution', table };
  return { kind: 'redistribute', table, distribution: bindDistribution(node.distribution, table) };
}
