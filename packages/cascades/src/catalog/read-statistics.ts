import type { TableStatistics } from './statistics.js';
import type { TableDefinition } from './table.js';

export function readStatistics(
  json: Readonly<Record<string, TableStatistics>>,
  tables: readonly TableDefinition[],
): Map<string, TableStatistics> {
  return new Map(tables.filter(({ name }) => Object.hasOwn(json, name)).map(({ name }) => [name, json[name]]));
}
