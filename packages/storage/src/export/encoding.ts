import type { RowBatch } from '@planisphere/runtime';
import type { FileColumn } from '../formats/file-format.js';

export interface CsvStyle {
  readonly delimiter: string;
  readonly quote: string;
  readonly escape: string;
  readonly nullText: string;
  readonly header: boolean;
  /** The positions of the columns whose values are always quoted. */
  readonly quoted: readonly number[];
  readonly escapesFormulas: boolean;
}

interface Styles {
  csv: CsvStyle & { readonly gzip: boolean };
  json: { readonly isArray: boolean; readonly gzip: boolean };
  arrow: { readonly isStream: boolean };
  parquet: { readonly compression: ParquetCompression };
}

export const PARQUET_COMPRESSIONS = ['snappy', 'zstd', 'gzip', 'lz4', 'brotli', 'none'] as const;
export type ParquetCompression = (typeof PARQUET_COMPRESSIONS)[number];

type FormatName = keyof Styles;

/** All that decides a file's bytes, besides its rows. It is plain data. */
export type FileStyle<Format extends FormatName = FormatName> = {
  [Name in Format]: Styles[Name] & { readonly format: Name; readonly columns: readonly FileColumn[] };
}[Format];

/** What surrounds the parts of one file. Each call gives the next bytes to write. */
export interface Frame {
  /** A file has at least one part, and an empty part only if it has no other. */
  add(part: Uint8Array): readonly Uint8Array[];
  end(): readonly Uint8Array[];
}

/** A file is made of parts, which are encoded on any thread and in any order, and then framed in order. */
export interface Encoding {
  encode(batch: RowBatch): Uint8Array | Promise<Uint8Array>;
  frame(): Frame;
}

/** Imports the encoder, so that only an export in a format pays for its libraries. */
export async function encodingOf(style: FileStyle): Promise<Encoding> {
  switch (style.format) {
    case 'csv':
      return (await import('./csv-encoding.js')).csvEncoding(style);
    case 'json':
      return (await import('./json-encoding.js')).jsonEncoding(style);
    case 'arrow':
      return (await import('./arrow-encoding.js')).arrowEncoding(style);
    case 'parquet':
      return (await import('./parquet-encoding.js')).parquetEncoding(style);
  }
}
