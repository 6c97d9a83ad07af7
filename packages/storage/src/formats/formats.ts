import type { FileFormat } from './file-format.js';

interface KnownFormat {
  readonly extensions: readonly string[];
  /** Imports the reader, so that only a query of such a file pays for its libraries. */
  readonly load?: () => Promise<FileFormat>;
}

/** By the name that `FORMAT name` and `read_name(...)` use. */
export const FORMATS: Readonly<Record<string, KnownFormat>> = {
  csv: {
    extensions: ['.csv', '.tsv', '.tbl', '.txt'],
    load: async () => (await import('../csv/csv-format.js')).csvFormat,
  },
  json: {
    extensions: ['.json', '.jsonl', '.ndjson'],
    load: async () => (await import('../json/json-format.js')).jsonFormat,
  },
  arrow: {
    extensions: ['.arrow', '.arrows', '.feather', '.ipc'],
    load: async () => (await import('../arrow/arrow-format.js')).arrowFormat,
  },
  orc: {
    extensions: ['.orc'],
    load: async () => (await import('../orc/orc-format.js')).orcFormat,
  },
  parquet: {
    extensions: ['.parquet', '.parq', '.pq'],
    load: async () => (await import('../parquet/parquet-format.js')).parquetFormat,
  },
};

/** The name of the format that a file's extension stands for. A last `.gz` does not count. */
export function formatNameOf(fileName: string): string | undefined {
  const name = fileName.toLowerCase().replace(/\.gz$/, '');
  return Object.keys(FORMATS).find((format) => FORMATS[format].extensions.some((ending) => name.endsWith(ending)));
}
