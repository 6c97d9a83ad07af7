import type { Value } from '@planisphere/cascades';
import type { TableCell } from '../cells/cell.js';
import type { RowBatch } from '../cells/column-data.js';
import type { Allocator } from '../memory/arena.js';
import type { Job } from '../threads/job.js';

/** What is known of a column in a split before it is read. Whoever reads the split checks it. */
export interface SplitBounds {
  /** No value that is not NULL lies outside these. They need not occur. */
  readonly min?: Value | undefined;
  readonly max?: Value | undefined;
  /** Whether the bound itself is known not to occur. */
  readonly excludesMin?: boolean | undefined;
  readonly excludesMax?: boolean | undefined;
  readonly nullCount?: number | undefined;
}

/** The rows that one worker reads at a time, such as a row group. There is at least one. */
export interface TableSplit {
  readonly rowCount: number;
  /** Its file's number among those of the table. */
  readonly file: number;
  /** By position in the table. */
  readonly columns: readonly SplitBounds[];
}

/** Splits that are in memory until the statement ends. The cells have only the columns that were asked for. */
export interface HeldSplits {
  readonly kind: 'held';
  readonly cells: readonly TableCell[];
  /** The splits that had to be read for it. */
  readonly loaded: readonly TableSplit[];
  readonly bytesRead: number;
}

/** Gives a split's rows, and adds the bytes that it reads to `meter`. `scratch` lasts until it yields a batch. */
export type SplitReader<Task> = (task: Task, meter: { bytes: number }, scratch: Allocator) => AsyncIterable<RowBatch>;

/** Splits that the workers read as they come to them. */
export interface StreamedSplits {
  readonly kind: 'streamed';
  /** Its export is a `SplitReader`. */
  readonly reader: Job;
  /** One for each split. */
  readonly tasks: readonly unknown[];
  /** For each column, every text that it holds, if they are few and known. */
  readonly entries: readonly (readonly string[] | undefined)[];
  /** What it took to find the entries. */
  readonly bytesRead: number;
  /** Is told of each split that was read, by its place among the tasks. */
  onRead(index: number): void;
}

/** A table that lies outside memory. */
export interface SplitTable<Split extends TableSplit = TableSplit> {
  readonly partitions: readonly (readonly Split[])[];
  readonly fileCount: number;
  readonly bytes: number;
  open(splits: readonly Split[], positions: readonly number[]): Promise<HeldSplits | StreamedSplits>;
}
