import { comparatorFor } from '@planisphere/cascades';
import { type Cell, type JobContext, valueReader } from '@planisphere/runtime';
import { type RowKey, RowViolation } from '../constraints/violations.js';
import { joinPartitions, placeBatch, type Placement } from '../tables/placement.js';
import type { Partitions } from '../tables/stored-cell.js';
import { type Fault, FaultError } from './fault.js';
import { type Chunk, type CsvSource, guessRecordStart, readChunk, type ScannedBatch } from './read-chunk.js';

export interface ChunkTask {
  readonly source: CsvSource;
  readonly chunk: Chunk;
  readonly placement: Placement;
  readonly turn: number;
}

/** It counts, fault and all, only if `start` is where the chunk before it ended. */
export interface LoadedChunk {
  readonly start: number;
  readonly next: number;
  readonly cells: Partitions<Cell>;
  readonly fault?: Fault;
}

function place(
  { source, placement, turn }: ChunkTask,
  { batch, offsetOf }: ScannedBatch,
  context: JobContext,
): Partitions<Cell> {
  try {
    return placeBatch({ batch, placement, turn }, context);
  } catch (error) {
    if (!(error instanceof RowViolation)) throw error;
    const field = source.columns.findIndex((position) => position === error.column);
    const offset = offsetOf(error.row, Math.max(0, field));
    throw new FaultError({ code: error.code, message: error.message, offset, field: field < 0 ? undefined : field });
  }
}

/** Reads a chunk into cells. */
export function loadChunk(task: ChunkTask, context: JobContext): LoadedChunk {
  const { source, chunk } = task;
  const start = chunk.certain ? chunk.start : guessRecordStart(source, chunk.start);
  const parts: Partitions<Cell>[] = [];
  let next = start;
  try {
    for (const scanned of readChunk(source, { ...chunk, start })) {
      context.checkCancelled();
      parts.push(place(task, scanned, context));
      next = scanned.next;
    }
    return { start, next, cells: joinPartitions(parts) };
  } catch (error) {
    if (!(error instanceof FaultError)) throw error;
    return { start, next, cells: [], fault: error.fault };
  }
}

/** The offsets of the first two records of a chunk that have the key. */
export function findKeyInChunk({ source, chunk, key }: { source: CsvSource; chunk: Chunk; key: RowKey }): number[] {
  const offsets: number[] = [];
  for (const { batch, offsetOf } of readChunk(source, chunk)) {
    const tests = key.columns.map((position, i) => {
      const { type } = source.table.columns[position];
      const [read, compare] = [valueReader(batch.columns[position], type, batch.rowCount), comparatorFor(type)];
      return (row: number): boolean => read(row) !== null && compare(read(row), key.values[i]) === 0;
    });
    for (let row = 0; row < batch.rowCount && offsets.length < 2; row++) {
      if (tests.every((test) => test(row))) offsets.push(offsetOf(row, 0));
    }
  }
  return offsets;
}
