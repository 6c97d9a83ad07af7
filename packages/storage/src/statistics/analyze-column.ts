import type { ColumnStatistics, DataType, Value } from '@planisphere/cascades';
import {
  type ColumnData,
  columnFromValues,
  concatColumns,
  decodeColumn,
  type JobContext,
  Pages,
  rowCountOf,
  takeRows,
  valueReader,
  withDictionary,
} from '@planisphere/runtime';
import { loadCell } from '../cell-files/read-cell-file.js';
import { columnBytes, liveRowCount, type StoredCell } from '../tables/stored-cell.js';
import { counterFor, type ValueCounter } from './count-distinct.js';
import { describeDistribution, tallyValues } from './distribution.js';
import type { SampledRows } from './sample.js';

/** Histograms and common values come from this many rows, however many are kept as a sample. */
export const MAX_TALLIED_ROWS = 16_384;

export interface ColumnTask {
  /** With just the one column, since each task is copied to a worker. */
  readonly cells: readonly StoredCell[];
  readonly sampled: SampledRows;
  /** Those of the sampled rows that stay in memory, by their place among them. */
  readonly kept: Int32Array;
  readonly type: DataType;
}

export interface ColumnAnalysis {
  readonly statistics: ColumnStatistics;
  readonly sample: ColumnData;
}

function valuesToTally(sample: ColumnData, type: DataType, rowCount: number): Value[] {
  const read = valueReader(sample, type, rowCount);
  const length = Math.min(rowCount, MAX_TALLIED_ROWS);
  const values: Value[] = [];
  for (let i = 0; i < length; i++) values.push(read(Math.floor((i * rowCount) / length)));
  return values;
}

function averageWidth({ cells }: ColumnTask): number {
  const bytes = cells.reduce((sum, { cell }) => sum + columnBytes(cell, 0), 0);
  return Math.max(1, Math.round(bytes / cells.reduce((sum, { cell }) => sum + cell.rowCount, 0)));
}

/** Takes a column's cells one at a time, in order, so that only one need be in memory. */
class ColumnReading {
  private readonly drawn: { data: ColumnData; rowCount: number }[] = [];
  /** None is needed if every row is tallied. */
  private readonly counter: ValueCounter | undefined;

  constructor(private readonly task: ColumnTask) {
    const drawnRows = task.sampled.reduce((sum, { length }) => sum + length, 0);
    const talliesAll = liveRowCount(task.cells) <= Math.min(drawnRows, MAX_TALLIED_ROWS);
    this.counter = talliesAll ? undefined : counterFor(task.cells, 0, task.type);
  }

  add(stored: StoredCell): void {
    const rows = this.task.sampled[this.drawn.length];
    this.drawn.push({ data: decodeColumn(stored.cell, 0, rows), rowCount: rows.length });
    this.counter?.add(stored);
  }

  finish(): ColumnAnalysis {
    const { cells, kept, type } = this.task;
    const [rows, rowCount] = [liveRowCount(cells), rowCountOf(this.drawn)];
    const drawn =
      this.drawn.length > 1 ? concatColumns(this.drawn) : (this.drawn.at(0)?.data ?? columnFromValues([], type));
    const sample = withDictionary(takeRows({ rowCount, columns: [drawn] }, kept).columns[0], kept.length);
    if (rows === 0) return { statistics: { distinct: 0 }, sample };
    const values = valuesToTally(drawn, type, rowCount);
    const tallies = tallyValues(values, type);
    const { present, distinct } = this.counter?.counts() ?? {
      present: values.filter((value) => value !== null).length,
      distinct: tallies.length,
    };
    const statistics = {
      distinct: Math.max(distinct, tallies.length),
      nullFraction: 1 - present / rows,
      width: averageWidth(this.task),
      ...describeDistribution(tallies, values.length, distinct, type),
    };
    return { statistics, sample };
  }
}

/** For cells that are all in memory. */
export function analyzeLoadedColumn(task: ColumnTask): ColumnAnalysis {
  const reading = new ColumnReading(task);
  for (const stored of task.cells) reading.add(stored);
  return reading.finish();
}

export async function analyzeColumn(task: ColumnTask, context: JobContext): Promise<ColumnAnalysis> {
  const [reading, memory] = [new ColumnReading(task), new Pages(context.scratch, context.scratchPageBytes)];
  for (const stored of task.cells) {
    context.checkCancelled();
    memory.reset();
    reading.add({ ...stored, cell: await loadCell(stored.cell, memory) });
  }
  return reading.finish();
}
