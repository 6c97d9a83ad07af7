import type { Value } from '@planisphere/cascades';

/** One column of a sample. The arrays let the commonest conditions be tested without a call for each row. */
export interface SampleColumn {
  /** The value of a row. */
  readonly read: (row: number) => Value;
  /** 1 for each row that is NULL. */
  readonly nulls?: Uint8Array | undefined;
  /** The values, if each is a number. */
  readonly numbers?: Int32Array | Float64Array | undefined;
  /** For a column of few values: a code below `size` for each row. Rows with one code have one value. */
  readonly dictionary?: { readonly codes: Int32Array; readonly size: number } | undefined;
}

/** Rows drawn evenly from a table, in random order, so that any first part of them is a sample too. */
export interface TableSample {
  readonly rowCount: number;
  /** The rows that they were drawn from. */
  readonly tableRows: number;
  /** By its position in the table. */
  column(position: number): SampleColumn;
}

/** What estimates may know of the data. */
export interface Sampler {
  /** It should be the same object until the table is sampled again, since results are kept with it. */
  sample(table: string): TableSample | undefined;
  /** The rows ever added to or removed from a table. Without it, only a change in size makes observations expire. */
  changedRows?(table: string): number;
}
