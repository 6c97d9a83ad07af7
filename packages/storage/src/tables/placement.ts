import type { TableDefinition } from '@planisphere/cascades';
import {
  type Allocator,
  type Cell,
  encodeCell,
  partitionsOfRows,
  type RowBatch,
  sliceBatch,
  takeRows,
} from '@planisphere/runtime';
import { checkRows } from '../constraints/check-rows.js';
import type { Partitions } from './stored-cell.js';
import { typesOf } from './table-version.js';

/** Keeps the offsets of text within 32 bits, and bounds what a task holds outside the memory limit. */
export const MAX_BATCH_BYTES = 64 * 2 ** 20;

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

function partitionOfEachRow({ batch, placement: { table, partitions }, turn }: PlaceTask): Int32Array {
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

function splitByPartition(task: PlaceTask): RowBatch[] {
  const { partitions } = task.placement;
  if (partitions === 1) return [task.batch];
  const targets = partitionOfEachRow(task);
  const counts = new Int32Array(partitions);
  for (let row = 0; row < targets.length; row++) counts[targets[row]]++;
  const rows = Array.from(counts, (count) => new Int32Array(count));
  for (let row = targets.length - 1; row >= 0; row--) rows[targets[row]][--counts[targets[row]]] = row;
  return rows.map((taken) => (taken.length > 0 ? takeRows(task.batch, taken) : { rowCount: 0, columns: [] }));
}

function splitEvenly(batch: RowBatch, length: number): RowBatch[] {
  const boundary = (piece: number): number => Math.floor((piece * batch.rowCount) / length);
  return Array.from({ length }, (_, piece) => sliceBatch(batch, boundary(piece), boundary(piece + 1)));
}

/** Checks each row against NOT NULL and CHECK, and encodes the rows of each partition as cells. */
export function placeBatch(task: PlaceTask, allocator: Allocator): Partitions<Cell> {
  const { table, cellRows } = task.placement;
  const types = typesOf(table);
  checkRows(table, task.batch);
  return splitByPartition(task).map((batch) =>
    splitEvenly(batch, Math.ceil(batch.rowCount / cellRows)).map((piece) => encodeCell(piece, types, allocator)),
  );
}

/** For each partition, its cells from all the parts, in order. */
export function joinPartitions(parts: readonly Partitions<Cell>[]): Partitions<Cell> {
  const length = parts.reduce((most, part) => Math.max(most, part.length), 0);
  return Array.from({ length }, (_, partition) => parts.flatMap((part) => part[partition] ?? []));
}
