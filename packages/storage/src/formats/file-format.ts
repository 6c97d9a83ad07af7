import type { BoundCopy, DataType, Value } from '@planisphere/cascades';
import type { RowBatch } from '@planisphere/runtime';
import type { ByteRange, StoredFile } from '../files/file-store.js';
import type { JobRunner } from '../jobs/job-runner.js';

/** As `COPY`, `read_csv` or `CREATE EXTERNAL TABLE` gave it. The name is in lower case, and the value is text. */
export type FileOption = BoundCopy['options'][number];

export interface FileColumn {
  readonly name: string;
  readonly type: DataType;
}

/** What a file says of one column in one split. Leave out what it does not say, or what its writer is known to get wrong. */
export interface SplitColumn {
  /** No value that is not NULL lies outside these. They need not occur. */
  readonly min?: Value | undefined;
  readonly max?: Value | undefined;
  readonly nullCount?: number | undefined;
  readonly distinctCount?: number | undefined;
  /** As stored, where the column can be read by itself. */
  readonly bytes?: number | undefined;
  /** Whether `listTexts` can give every text in it from a small dictionary. */
  readonly listsTexts?: boolean | undefined;
}

/** The rows that one worker reads: a row group, a stripe, or some megabytes of text. */
export interface Split<Place = unknown> {
  /** Exact. */
  readonly rowCount: number;
  /** As stored. */
  readonly bytes: number;
  /** In the order of the file's columns. It may be empty. */
  readonly columns: readonly SplitColumn[];
  /** Plain data by which the format finds these rows. */
  readonly place: Place;
}

export interface FileDescription<Layout = unknown, Place = unknown> {
  readonly columns: readonly FileColumn[];
  readonly splits: readonly Split<Place>[];
  /** Plain data that reading any split needs, such as a dialect or a codec. */
  readonly layout: Layout;
}

export interface DescribeRequest {
  readonly file: StoredFile;
  /** Each is one of the format's `optionNames`, and is given once. */
  readonly options: readonly FileOption[];
  /** The table's columns, if it declares them. A format that stores its own types ignores this. */
  readonly declared: readonly FileColumn[] | undefined;
  /** For work that is too long for the caller's thread. */
  readonly jobs: JobRunner;
}

export interface ReadRequest<Layout = unknown, Place = unknown> {
  readonly file: StoredFile;
  readonly layout: Layout;
  readonly place: Place;
  readonly rowCount: number;
  /**
   * At least one, by position in the file. The type is the one that `describe` gave, except that a format that
   * `parsesText` may be asked for a wider one, which other files of the table need.
   */
  readonly columns: readonly { readonly position: number; readonly type: DataType }[];
  /** Reads from the file, and counts the bytes for `EXPLAIN ANALYZE`. */
  read(ranges: readonly ByteRange[]): Promise<Uint8Array[]>;
}

/** A reader of one kind of file. Bad bytes give `BAD_FILE`, with the file's name and the place. */
export interface FileFormat<Layout = unknown, Place = unknown> {
  readonly optionNames: readonly string[];
  readonly parsesText: boolean;
  /** Runs on the caller's thread. The answer is kept until the file changes. */
  describe(request: DescribeRequest): Promise<FileDescription<Layout, Place>>;
  /** Runs on any thread. Gives the split's rows in order, in batches of any size that fits in memory with ease. */
  read(request: ReadRequest<Layout, Place>): AsyncIterable<RowBatch>;
  /** The texts of each column, without reading its rows. */
  listTexts?(request: ReadRequest<Layout, Place>): Promise<string[][]>;
}
