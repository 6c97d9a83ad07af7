import { PlanisphereError } from '@planisphere/cascades';
import {
  type Cell,
  type ColumnData,
  concatBatches,
  encodeCell,
  type JobContext,
  type RowBatch,
  sliceBatch,
} from '@planisphere/runtime';
import type { StoredFile } from '../files/file-store.js';
import { readRanges } from '../files/stores.js';
import type { FileFormat, ReadRequest } from '../formats/file-format.js';
import { castColumn, checkColumn, constantColumn, type ExpectedColumn } from './conform-column.js';
import type { ColumnOrigin } from './match-columns.js';
import { loadFormat } from './table-options.js';

const ROWS_WITHOUT_COLUMNS = 65_536;

interface TaskColumn extends ExpectedColumn {
  readonly origin: ColumnOrigin;
}

/** Some columns of one split, as plain data. */
export interface SplitTask {
  readonly format: string;
  readonly file: StoredFile;
  readonly layout: unknown;
  readonly place: unknown;
  readonly rowCount: number;
  readonly columns: readonly TaskColumn[];
}

interface Meter {
  bytes: number;
}

function requestFor(
  { file, layout, place, rowCount, columns }: SplitTask,
  format: FileFormat,
  meter: Meter,
): ReadRequest {
  const stored = columns.flatMap(({ origin, type }) =>
    'position' in origin ? { position: origin.position, type: format.parsesText ? type : origin.type } : [],
  );
  const read: ReadRequest['read'] = (ranges) => {
    for (const { length } of ranges) meter.bytes += length;
    return readRanges(file, ranges);
  };
  return { file, layout, place, rowCount, columns: stored, read };
}

function* emptyBatches(rowCount: number): Iterable<RowBatch> {
  for (let left = rowCount; left > 0; left -= ROWS_WITHOUT_COLUMNS)
    yield { rowCount: Math.min(left, ROWS_WITHOUT_COLUMNS), columns: [] };
}

function conform({ rowCount, columns }: RowBatch, task: SplitTask, request: ReadRequest): RowBatch {
  let next = 0;
  const conformColumn = (column: TaskColumn): ColumnData => {
    const { origin, type, name } = column;
    try {
      const data =
        'value' in origin
          ? constantColumn(origin.value, type, rowCount)
          : castColumn(columns[next], request.columns[next++].type, type, rowCount);
      checkColumn(data, column, rowCount, task.rowCount);
      return data;
    } catch (error) {
      if (!(error instanceof PlanisphereError)) throw error;
      throw new PlanisphereError(error.code, `${task.file.name}, column "${name}": ${error.message}`);
    }
  };
  return { rowCount, columns: task.columns.map(conformColumn) };
}

/** The split's rows, with the table's types. They are as many as were announced, and within the stated bounds. */
export async function* readSplit(task: SplitTask, meter: Meter): AsyncIterable<RowBatch> {
  const format = await loadFormat(task.format);
  const request = requestFor(task, format, meter);
  let rows = 0;
  for await (const batch of request.columns.length > 0 ? format.read(request) : emptyBatches(task.rowCount)) {
    rows += batch.rowCount;
    if (rows > task.rowCount) break;
    if (batch.rowCount > 0) yield conform(batch, task, request);
  }
  if (rows === task.rowCount) return;
  const fault = `a part of ${task.rowCount} rows holds ${rows > task.rowCount ? 'more' : rows}`;
  throw new PlanisphereError('BAD_FILE', `${task.file.name} is truncated or corrupt: ${fault}`);
}

/** Every text in each of the task's columns, all of which are marked `listsTexts`. */
export async function listSplitTexts(task: SplitTask): Promise<{ texts: string[][]; bytes: number }> {
  const [format, meter] = [await loadFormat(task.format), { bytes: 0 }];
  const request = requestFor(task, format, meter);
  const listed = (request.columns.length > 0 && (await format.listTexts?.(request))) || [];
  const texts = task.columns.map(({ origin }) => {
    if ('position' in origin) return listed.shift() ?? [];
    return typeof origin.value === 'string' ? [origin.value] : [];
  });
  return { texts, bytes: meter.bytes };
}

/** One column of a split, in cells that have only that column. */
export interface LoadedColumn {
  readonly cells: Cell[];
  bytes: number;
}

/** A split is always cut at the same rows, so that columns which were loaded at different times fit together. */
export function cellSizeOf(rowCount: number, cellRows: number): number {
  return Math.ceil(rowCount / Math.ceil(rowCount / cellRows));
}

export async function loadSplit(
  { task, cellRows }: { task: SplitTask; cellRows: number },
  context: JobContext,
): Promise<{ columns: LoadedColumn[]; bytes: number }> {
  const [size, meter] = [cellSizeOf(task.rowCount, cellRows), { bytes: 0 }];
  const columns = task.columns.map((): LoadedColumn => ({ cells: [], bytes: 0 }));
  const store = (parts: readonly RowBatch[]): void => {
    const { rowCount, columns: data } = parts.length === 1 ? parts[0] : concatBatches(parts);
    columns.forEach((column, index) => {
      const allocate = (bytes: number): number => {
        column.bytes += bytes;
        return context.allocate(bytes);
      };
      column.cells.push(encodeCell({ rowCount, columns: [data[index]] }, [task.columns[index].type], { allocate }));
    });
  };
  const parts: RowBatch[] = [];
  let rows = 0;
  for await (const batch of readSplit(task, meter)) {
    context.checkCancelled();
    for (let start = 0; start < batch.rowCount;) {
      const end = Math.min(batch.rowCount, start + size - (rows % size));
      parts.push(sliceBatch(batch, start, end));
      [rows, start] = [rows + end - start, end];
      if (rows % size === 0 || rows === task.rowCount) store(parts.splice(0));
    }
  }
  return { columns, bytes: meter.bytes };
}
