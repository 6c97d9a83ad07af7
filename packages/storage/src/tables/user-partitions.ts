import { PartitionMap, type TableDefinition, type TablePartitioning } from '@planisphere/cascades';
import { type RowBatch, valueReader } from '@planisphere/runtime';
import { describeKey, RowViolation } from '../constraints/violations.js';
import type { StoredCell } from './stored-cell.js';

/** Each row's user partition, by its place in the definition. It throws for a row that fits none. */
export function userPartitionsOfRows(
  table: TableDefinition,
  partitioning: TablePartitioning,
  { columns, rowCount }: RowBatch,
): Int32Array {
  const { column, partitions } = partitioning;
  const { type } = table.columns[column];
  const map = PartitionMap.of(partitioning, type);
  const places = new Map<string | undefined, number>(partitions.map(({ name }, place) => [name, place]));
  const read = valueReader(columns[column], type, rowCount);
  const targets = new Int32Array(rowCount);
  for (let row = 0; row < rowCount; row++) {
    const place = places.get(map.partitionOf(read(row)));
    if (place === undefined) {
      const key = describeKey(table, { columns: [column], values: [read(row)] });
      throw new RowViolation(`a row with ${key} fits no partition of table "${table.name}"`, row, column);
    }
    targets[row] = place;
  }
  return targets;
}

/** A bucket's cells, with those of each user partition in a list of their own. */
export function byUserPartition(cells: readonly StoredCell[]): (readonly StoredCell[])[] {
  if (cells.at(0)?.cell.userPartition === undefined) return [cells];
  const lists = new Map<string | undefined, StoredCell[]>();
  for (const stored of cells) {
    const list = lists.get(stored.cell.userPartition) ?? [];
    lists.set(stored.cell.userPartition, list);
    list.push(stored);
  }
  return [...lists.values()];
}
