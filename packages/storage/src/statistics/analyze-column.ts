import type { ColumnStatistics, DataType, Value } from '@planisphere/cascades';
import { type ColumnData, takeRows, valueReader, withDictionary } from '@planisphere/runtime';
import { columnBytes, liveRowCount, type StoredCell } from '../tables/stored-cell.js';
import { countDistinct } from './count-distinct.js';
import { describeDistribution, tallyValues } from './distribution.js';
import { sampleColumn, type SampledRows } from './sample.js';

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

export function analyzeColumn(task: ColumnTask): ColumnAnalysis {
  const { cells, sampled, kept, type } = task;
  const rows = liveRowCount(cells);
  const drawn = sampleColumn(cells, sampled, 0, type);
  const rowCount = sampled.reduce((sum, { length }) => sum + length, 0);
  const sample = withDictionary(takeRows({ rowCount, columns: [drawn] }, kept).columns[0], kept.length);
  if (rows === 0) return { statistics: { distinct: 0 }, sample };
  const values = valuesToTally(drawn, type, rowCount);
  const tallies = tallyValues(values, type);
  const { present, distinct } =
    values.length === rows
      ? { present: values.filter((value) => value !== null).length, distinct: tallies.length }
      : countDistinct(cells, 0, type);
  const statistics = {
    distinct: Math.max(distinct, tallies.length),
    nullFraction: 1 - present / rows,
    width: averageWidth(task),
    ...describeDistribution(tallies, values.length, distinct, type),
  };
  return { statistics, sample };
}
