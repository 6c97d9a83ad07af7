import { appendFileSync } from 'node:fs';
import { serialize } from 'node:v8';
import { takeRows } from '../cells/batches.js';
import type { ColumnData, RowBatch } from '../cells/column-data.js';
import { copyColumn, measureBatch } from '../execution/copy-out.js';
import { type StoredColumn, viewColumn } from '../sources/relation.js';
import type { JobContext } from '../threads/job.js';
import type { Chunk } from './chunk-file.js';

/** Some rows of a relation, for the end of one file. */
export interface Appendix {
  readonly path: string;
  readonly start: number;
  readonly end: number;
}

export interface AppendTask {
  readonly rowCount: number;
  /** Codes come as integers, with their `entries`. */
  readonly columns: readonly StoredColumn[];
  readonly entries: Chunk['entries'];
  readonly appendices: readonly Appendix[];
  readonly chunkRows: number;
  readonly chunkBytes: number;
  readonly withHeads: boolean;
}

export type Appended = Pick<Chunk, 'path' | 'length' | 'rowCount' | 'head'>;

function withEntries(data: ColumnData, entries: readonly string[] | undefined): ColumnData {
  if (!entries || data.kind !== 'numbers' || !(data.values instanceof Int32Array)) return data;
  return { kind: 'dictionary', codes: data.values, entries, nulls: data.nulls };
}

export function appendChunks(task: AppendTask, { checkCancelled }: JobContext): Appended[] {
  const columns = task.columns.map((column) => viewColumn(column, task.rowCount - 1));
  const laneBytes = columns.flatMap(({ lanes }) => lanes).reduce((sum, lane) => sum + lane.BYTES_PER_ELEMENT, 0);
  const mostRows = Math.min(task.chunkRows, Math.ceil(task.chunkBytes / laneBytes));
  const appended: Appended[] = [];
  for (const { path, start, end } of task.appendices) {
    for (let from = start, to: number; from < end; from = to) {
      checkCancelled();
      to = measureBatch(columns, from, Math.min(end, from + mostRows), task.chunkBytes).end;
      const batch: RowBatch = {
        rowCount: to - from,
        columns: columns.map((column, position) => withEntries(copyColumn(column, from, to), task.entries[position])),
      };
      const bytes = serialize(batch);
      appendFileSync(path, bytes);
      const head = task.withHeads ? takeRows(batch, Int32Array.of(0)) : undefined;
      appended.push({ path, length: bytes.length, rowCount: batch.rowCount, head });
    }
  }
  return appended;
}
