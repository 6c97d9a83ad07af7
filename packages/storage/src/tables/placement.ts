import type { TableDefinition } from '@planisphere/cascades';
import {
  type Allocator,
  type Cell,
  encodeCell,
  partitionsOfRows,
  type RowBatch,
  splitEvenly,
  takeRows,
} from '@planisphere/runtime';
import { checkRows } from '../constraints/check-rows.js';
import type { Partitions } from './stored-cell.js';
import { typesOf } from './table-version.js';
import { userPartitionsOfRows } from './user-partitions.js';

/** Keeps the offsets of text within 32 bits, and bounds what a task holds outside the memory limit. */
export const MAX_BATCH_BYTES = 64 * 2 ** 20;
/** Rows for more user partitions than this are placed as smaller cells, which compaction then merges. */
const MAX_SPREAD = 4;

/** Where a table's rows go. */
export interface Placement {
  readonly table: TableDefinition;
  readonly partitions: number;
  readonly cellRows: number;
}

interface PlaceTask {
  readonly batch: RowBatch;
  readonly placement: Placement;
  /** Rows that are dealt out start at this partition, modulo their number. */
  readonly turn: number;
}

function bucketOfEachRow({ batch, placement: { table, partitions }, turn }: PlaceTask): Int32Array {
  if (table.distribution.kind !== 'hashed')
    return new Int32Array(batch.rowCount).map((_, row) => (turn + row) % partitions);
  const positions = table.distribution.columns;
  const keys = { rowCount: batch.rowCount, columns: positions.map((position) => batch.columns[position]) };
  return partitionsOfRows(
    keys,
    positions.map((position) => table.columns[position].type),
    partitions,
  );
}

/** The rows that lie in one bucket and one user partition. */
interface GridPart {
  readonly bucket: number;
  readonly userPartition: string | undefined;
  readonly batch: RowBatch;
}

/** The rows of each target that has any, in their order. */
function rowsByTarget(targets: Int32Array, targetCount: number): Map<number, Int32Array> {
  const ends = new Int32Array(targetCount + 1);
  for (let row = 0; row < targets.length; row++) ends[targets[row] + 1]++;
  const [rows, byTarget] = [new Int32Array(targets.length), new Map<number, Int32Array>()];
  for (let target = 0; target < targetCount; target++) {
    ends[target + 1] += ends[target];
    if (ends[target + 1] > ends[target]) byTarget.set(target, rows.subarray(ends[target], ends[target + 1]));
  }
  for (let row = 0; row < targets.length; row++) rows[ends[targets[row]]++] = row;
  return byTarget;
}

function splitOverGrid(task: PlaceTask): GridPart[] {
  const { batch, placement } = task;
  const { table, partitions: buckets } = placement;
  const { partitioning } = table;
  if (buckets === 1 && !partitioning) return [{ bucket: 0, userPartition: undefined, batch }];
  const targets = buckets === 1 ? new Int32Array(batch.rowCount) : bucketOfEachRow(task);
  if (partitioning) {
    const places = userPartitionsOfRows(table, partitioning, batch);
    for (let row = 0; row < targets.length; row++) targets[row] += buckets * places[row];
  }
  return Array.from(rowsByTarget(targets, buckets * (partitioning?.partitions.length ?? 1)), ([target, rows]) => ({
    bucket: target % buckets,
    userPartition: partitioning?.partitions[Math.floor(target / buckets)].name,
    batch: rows.length === batch.rowCount ? batch : takeRows(batch, rows),
  }));
}

/** Checks each row against NOT NULL and CHECK, and encodes cells that each lie in one bucket and user partition. */
export function placeBatch(task: PlaceTask, allocator: Allocator): Partitions<Cell> {
  const { table, partitions, cellRows } = task.placement;
  const types = typesOf(table);
  checkRows(table, task.batch);
  const buckets = Array.from({ length: partitions }, (): Cell[] => []);
  for (const { bucket, userPartition, batch } of splitOverGrid(task)) {
    for (const piece of splitEvenly(batch, Math.ceil(batch.rowCount / cellRows)))
      buckets[bucket].push({ ...encodeCell(piece, types, allocator), userPartition });
  }
  return buckets;
}

/** How many rows to place at a time, so that they fill cells though they are spread over the table's grid. */
export function fullBatchRows({ table, partitions, cellRows }: Placement): number {
  return (
    cellRows * Math.max(partitions, Math.min(partitions * (table.partitioning?.partitions.length ?? 1), MAX_SPREAD))
  );
}

/** For each partition, its cells from all the parts, in order. */
export function joinPartitions(parts: readonly Partitions<Cell>[]): Partitions<Cell> {
  const length = parts.reduce((most, part) => Math.max(most, part.length), 0);
  return Array.from({ length }, (_, partition) => parts.flatMap((part) => part[partition] ?? []));
}
