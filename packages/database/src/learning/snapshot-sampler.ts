import type { DataType } from '@planisphere/cascades';
import type { SampleColumn, Sampler, TableSample } from '@planisphere/cost-learning';
import { type ColumnData, type ValueReader, valueReader } from '@planisphere/runtime';
import type { Sample, Snapshot } from '@planisphere/storage';

const samples = new WeakMap<Sample, TableSample>();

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
  const drawn = analysis ? analysis.sample() : undefined;
  if (!table || !analysis || !drawn) return undefined;
  const columns: SampleColumn[] = [];
  const sample = samples.get(drawn) ?? {
    rowCount: drawn.rowCount,
    tableRows: analysis.rowCount,
    column: (at: number) => (columns[at] ??= sampleColumn(drawn.column(at), table.columns[at].type, drawn.rowCount)),
  };
  samples.set(drawn, sample);
  return sample;
}

/** Gives the samples that were drawn with the statistics of a snapshot's tables. */
export function samplerOf(snapshot: () => Snapshot): Sampler {
  return {
    sample: (table) => sampleOf(snapshot(), table),
    changedRows: (table) => snapshot().versions.get(table)?.changedRows ?? 0,
  };
}
