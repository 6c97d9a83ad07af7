/** A user partition's rows as SQL, so that queries, updates and deletes do the work on partitions. */
import { quoteName, quoteString } from '@planisphere/sql-parser';
import type { ValueSpan } from '../../catalog/partitioning.js';
import { formatValue } from '../../types/format.js';
import type { Value } from '../../types/value.js';
import { type PartitionedTable, partitionMapOf } from './partitioning.js';

/** The condition that holds for just the rows of these partitions. */
export function conditionOfPartitions(table: PartitionedTable, names: readonly string[]): string {
  const { name, type } = table.columns[table.partitioning.column];
  const column = quoteName(name);
  const literal = (value: Value): string => quoteString(formatValue(value, type));
  const isPoint = ({ max, excludesMax }: ValueSpan): boolean => max !== undefined && !excludesMax;
  const within = ({ min, max, excludesMin }: ValueSpan): string => {
    const lower = min === undefined ? 'IS NOT NULL' : `${excludesMin ? '>' : '>='} ${literal(min)}`;
    return max === undefined ? `${column} ${lower}` : `${column} ${lower} AND ${column} < ${literal(max)}`;
  };
  const { spans, partitionOfNull } = partitionMapOf(table);
  const chosen = new Set<string | undefined>(names);
  const own = spans.filter(({ partition }) => chosen.has(partition));
  const listed = own.filter(isPoint).map(({ min = null }) => literal(min));
  const alternatives = [
    ...own.filter((span) => !isPoint(span)).map(within),
    ...(listed.length > 0 ? [`${column} IN (${listed.join(', ')})`] : []),
    ...(chosen.has(partitionOfNull) ? [`${column} IS NULL`] : []),
  ];
  return alternatives.join(' OR ') || 'FALSE';
}

export function queryOfPartitions(table: PartitionedTable, names: readonly string[]): string {
  return `SELECT * FROM ${quoteName(table.name)} WHERE ${conditionOfPartitions(table, names)}`;
}
