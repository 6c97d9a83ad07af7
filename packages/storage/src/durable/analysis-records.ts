import { type ColumnData, withNulls } from '@planisphere/runtime';
import type { Analysis, Sample } from '../statistics/analysis.js';
import { KEYS } from './keys.js';
import type { Change, Content, Records, StoredRecord } from './records.js';

/** Each column has three blobs: its NULL flags, its numbers or offsets or codes, and its text. */
const BLOBS_A_COLUMN = 3;
const NO_BYTES = new Uint8Array();

type ColumnHeader =
  | { readonly kind: 'numbers' | 'triples' | 'text' }
  | { readonly kind: 'dictionary'; readonly entries: readonly string[] };

interface SampleRecord {
  readonly rowCount: number;
  readonly columns: readonly ColumnHeader[];
}

function blobsOf(data: ColumnData): Uint8Array[] {
  const numbers =
    data.kind === 'text' ? data.offsets : data.kind === 'dictionary' ? data.codes : new Float64Array(data.values);
  const bytes = new Uint8Array(numbers.buffer, numbers.byteOffset, numbers.byteLength);
  return [data.nulls ?? NO_BYTES, bytes, data.kind === 'text' ? data.bytes : NO_BYTES];
}

function contentOf(sample: Sample, width: number): Content<SampleRecord> {
  const columns = Array.from({ length: width }, (_, position) => sample.column(position));
  const headers = columns.map((data): ColumnHeader =>
    data.kind === 'dictionary' ? { kind: data.kind, entries: data.entries } : { kind: data.kind },
  );
  return { value: { rowCount: sample.rowCount, columns: headers }, blobs: columns.flatMap(blobsOf) };
}

function readColumn(record: StoredRecord<SampleRecord>, position: number): ColumnData {
  const header = record.value.columns[position];
  const [nulls, { buffer }, bytes] = [0, 1, 2].map(
    (part) => new Uint8Array(record.blob(BLOBS_A_COLUMN * position + part)),
  );
  const data: ColumnData =
    header.kind === 'dictionary'
      ? { ...header, codes: new Int32Array(buffer) }
      : header.kind === 'text'
        ? { kind: 'text', offsets: new Int32Array(buffer), bytes }
        : { kind: header.kind, values: new Float64Array(buffer) };
  return withNulls(data, nulls.length > 0 ? nulls : undefined);
}

function sampleOf(record: StoredRecord<SampleRecord>): Sample {
  const columns: ColumnData[] = [];
  return {
    rowCount: record.value.rowCount,
    column: (position) => (columns[position] ??= readColumn(record, position)),
  };
}

export function analysisChanges(table: string, analysis: Analysis | undefined): Change[] {
  if (!analysis) return [[KEYS.statistics(table)], [KEYS.sample(table)]];
  const { sample: readSample, ...value } = analysis;
  const sample = readSample();
  return [
    [KEYS.statistics(table), { value }],
    [KEYS.sample(table), sample && contentOf(sample, value.columns.length)],
  ];
}

/** Its sample is read when a plan first wants it. If a newer one has taken its place by then, it has none. */
export function readAnalysis(records: Records, table: string): Analysis {
  const key = KEYS.sample(table);
  const stamp = records.stampOf(KEYS.statistics(table));
  let sample: Sample | undefined;
  return {
    ...records.get<Omit<Analysis, 'sample'>>(KEYS.statistics(table)).value,
    sample: () => (sample ??= records.stampOf(key) === stamp ? sampleOf(records.get(key)) : undefined),
  };
}
