import { type ColumnDefinition, comparatorFor, compileScalar } from '@planisphere/cascades';
import {
  type Cell,
  type ColumnData,
  columnFromValues,
  type JobContext,
  type RowBatch,
  valueReader,
} from '@planisphere/runtime';
import { type RowKey, RowViolation } from '../constraints/violations.js';
import { joinPartitions, placeBatch, type Placement } from '../tables/placement.js';
import type { Partitions } from '../tables/stored-cell.js';
import type { Chunk, ChunkOutcome } from '../text/chunks.js';
import { decodeBatch, decodeChunk, type WantedField } from '../text/decode-chunk.js';
import { FaultError } from '../text/fault.js';
import { firstRecordOf, scanChunk, type ScannedBatch, type TextSource } from '../text/scan-chunk.js';

/** A file, and how its fields become a table's rows. */
export interface CsvSource extends TextSource {
  readonly fields: readonly WantedField[];
  /** For each field, its column's position. */
  readonly positions: readonly number[];
  readonly placement: Placement;
}

export interface ChunkTask {
  readonly source: CsvSource;
  readonly chunk: Chunk;
  readonly turn: number;
}

export interface LoadedChunk extends ChunkOutcome {
  readonly cells: Partitions<Cell>;
}

function defaultColumn({ type, default: expression }: ColumnDefinition, length: number): ColumnData {
  const evaluate = expression ? compileScalar(expression, () => 0) : () => null;
  return columnFromValues(
    Array.from({ length }, () => evaluate([])),
    type,
  );
}

function tableRows({ positions, placement }: CsvSource, { rowCount, columns }: RowBatch): RowBatch {
  const read = new Map(positions.map((position, field) => [position, columns[field]]));
  const columnAt = (column: ColumnDefinition, position: number): ColumnData =>
    read.get(position) ?? defaultColumn(column, rowCount);
  return { rowCount, columns: placement.table.columns.map(columnAt) };
}

function offsetOf({ scanner, rowCount }: ScannedBatch, row: number, field: number): number {
  const { window, starts } = scanner.field(field, rowCount, true);
  return window.offset + starts[row];
}

async function faultOf(
  source: CsvSource,
  chunk: Chunk,
  rowsBefore: number,
  violation: RowViolation,
): Promise<FaultError> {
  const { code, message, column } = violation;
  const field = source.positions.findIndex((position) => position === column);
  let [row, offset] = [rowsBefore + violation.row, chunk.start];
  for await (const batch of scanChunk(source, chunk)) {
    if (row < batch.rowCount) offset = offsetOf(batch, row, Math.max(0, field));
    row -= batch.rowCount;
    if (row < 0) break;
  }
  return new FaultError({ code, message, offset, field: field < 0 ? undefined : field });
}

/** Reads a chunk into cells. */
export async function loadChunk(
  { source, chunk: planned, turn }: ChunkTask,
  context: JobContext,
): Promise<LoadedChunk> {
  const { fields, placement } = source;
  const start = await firstRecordOf(source, planned);
  const chunk = { ...planned, start };
  const parts: Partitions<Cell>[] = [];
  let [next, rowCount] = [start, 0];
  async function* scan(): AsyncGenerator<ScannedBatch> {
    for await (const batch of scanChunk(source, chunk)) {
      context.checkCancelled();
      next = batch.next;
      yield batch;
    }
  }
  try {
    for await (const batch of decodeChunk(scan(), fields, placement.cellRows * placement.partitions)) {
      parts.push(placeBatch({ batch: tableRows(source, batch), placement, turn: turn + parts.length }, context));
      rowCount += batch.rowCount;
    }
    return { start, next, cells: joinPartitions(parts) };
  } catch (thrown) {
    const error = thrown instanceof RowViolation ? await faultOf(source, chunk, rowCount, thrown) : thrown;
    if (!(error instanceof FaultError)) throw error;
    return { start, next, cells: [], fault: error.fault };
  }
}

/** The offsets of the first two records of a chunk that have the key. */
export async function findKeyInChunk({ source, chunk, key }: ChunkTask & { readonly key: RowKey }): Promise<number[]> {
  const offsets: number[] = [];
  for await (const scanned of scanChunk(source, chunk)) {
    const { columns, rowCount } = tableRows(source, decodeBatch(scanned, source.fields));
    const tests = key.columns.map((position, i) => {
      const { type } = source.placement.table.columns[position];
      const [read, compare] = [valueReader(columns[position], type, rowCount), comparatorFor(type)];
      return (row: number): boolean => read(row) !== null && compare(read(row), key.values[i]) === 0;
    });
    for (let row = 0; row < rowCount && offsets.length < 2; row++) {
      if (tests.every((test) => test(row))) offsets.push(offsetOf(scanned, row, 0));
    }
  }
  return offsets;
}
