import type { DataType } from '@planisphere/cascades';
import type { SampleColumn, Sampler, TableSample } from '@planisphere/cost-learning';
import { type ColumnData, type RowBatch, type ValueReader, valueReader } from '@planisphere/runtime';
import type { Snapshot } from '@planisphere/storage';

const samples = new WeakMap<RowBatch, TableSample>();

function sampleColumn(data: ColumnData, type: DataType, rowCount: number): SampleColumn {
  let reader: ValueReader | undefined;
  return {
    read: (row) => (reader ??= valueReader(data, type, rowCount))(row),
    nulls: data.nulls,
    numbers: data.kind === 'numbers' ? data.values : undefined,
    dictionary: data.kind === 'dictionary' ? { codes: data.codes, size: data.entries.length } : undefined,
  };
}

function sampleOf(snapshot: Snapshot, name: string): TableSample | undefined {
  const table = snapshot.catalog.table(name);
  // Asking for a small table's statistics is what has it analyzed.
  const analysis = table && snapshot.catalog.statistics(name) && snapshot.analysis(table.name);
  if (!table || !analysis) return undefined;
  const { sample: batch, rowCount: tableRows } = analysis;
  let sample = samples.get(batch);
  if (sample) return sample;
  const columns = table.columns.map(({ type }, at) => sampleColumn(batch.columns[at], type, batch.rowCount));
  sample = { rowCount: batch.rowCount, tableRows, column: (position) => columns[position] };
  samples.set(batch, sample);
  return sample;
}

/** Gives the samples that were drawn with the statistics of a snapshot's tables. */
export function samplerOf(snapshot: () => Snapshot): Sampler {
  return {
    sample: (table) => sampleOf(snapshot(), table),
    changedRows: (table) => snapshot().versions.get(table)?.changedRows ?? 0,
  };
}
