import { type BoundCopy, MAX_PARTITIONS, nameKey, PlanisphereError, suggest } from '@planisphere/cascades';
import { OPTION_ALIASES } from '../csv/dialect.js';
import type { FileColumn, FileOption } from '../formats/file-format.js';
import { formatNameOf } from '../formats/formats.js';
import { TextOptions } from '../text/text-options.js';
import { type CsvStyle, type FileStyle, PARQUET_COMPRESSIONS } from './encoding.js';

const FORMAT_NAMES = ['csv', 'tsv', 'json', 'jsonl', 'ndjson', 'arrow', 'parquet'] as const;
type FormatName = (typeof FORMAT_NAMES)[number];

const FORMATS_BY_NAME: Readonly<Record<FormatName, FileStyle['format']>> = {
  csv: 'csv',
  tsv: 'csv',
  json: 'json',
  jsonl: 'json',
  ndjson: 'json',
  arrow: 'arrow',
  parquet: 'parquet',
};

const COMMON_OPTIONS = ['format', 'compression', 'partition_by', 'bucket_by', 'buckets', 'overwrite', 'append'];
const OPTIONS_BY_FORMAT = {
  csv: ['header', 'delimiter', 'quote', 'escape', 'null', 'force_quote', 'escape_formulas', 'encoding'],
  json: ['array'],
  arrow: ['row_group_size'],
  parquet: ['row_group_size'],
};
/** A file with such a name would pass for something that is not written. */
const FOREIGN_ENDING = /\.(orc|avro|xlsx?|zst|zstd|bz2|xz|lz4|zip)$/;
const DELIMITERS_BY_ENDING: Partial<Record<string, string>> = { tsv: '\t', tbl: '|' };
const TEXT_PART_ROWS = 32_768;
const ROW_GROUP_ROWS = 131_072;
const MAX_ROW_GROUP_ROWS = 2 ** 24;

export type ExportRequest = Pick<BoundCopy, 'path' | 'options'> & { readonly columns: readonly FileColumn[] };

/** What a `COPY ... TO` writes. Columns are given by their positions in the query. */
export interface ExportPlan {
  readonly path: string;
  readonly columns: readonly FileColumn[];
  readonly style: FileStyle;
  readonly partRows: number;
  readonly partitionBy: readonly number[];
  readonly buckets: { readonly by: readonly number[]; readonly count: number } | undefined;
  /** Undefined when the path names one file. */
  readonly folder: { readonly ending: string; readonly ifFilled: 'refuse' | 'overwrite' | 'append' } | undefined;
}

function refuse(message: string, option?: FileOption, suggestion?: string): never {
  throw new PlanisphereError('INVALID_ARGUMENT', message, { span: option?.span, suggestion });
}

function positionsOf(option: FileOption | undefined, columns: readonly FileColumn[]): number[] {
  if (!option) return [];
  if (option.value === undefined) refuse(`COPY option ${option.name.toUpperCase()} must be given columns`, option);
  const names = typeof option.value === 'string' ? [{ text: option.value, span: option.span }] : option.value;
  const positions = names.map(({ text, span }) => {
    const position = columns.findIndex(({ name }) => nameKey(name) === nameKey(text));
    if (position >= 0) return position;
    const suggestion = suggest(
      text,
      columns.map(({ name }) => name),
    );
    throw new PlanisphereError('UNKNOWN_COLUMN', `column "${text}" is not among those that COPY writes to its files`, {
      span,
      suggestion,
    });
  });
  if (new Set(positions).size < positions.length) refuse(`${option.name.toUpperCase()} names a column twice`, option);
  return positions;
}

function characterOf(options: TextOptions, name: string): string | undefined {
  const byte = options.byte(name, false);
  return byte === undefined ? undefined : String.fromCharCode(byte);
}

function countOf(options: TextOptions, name: string, most: number): number | undefined {
  const count = options.count(name);
  if (count === undefined || (count >= 1 && count <= most)) return count;
  refuse(`option ${name.toUpperCase()} must be from 1 to ${most}`, options.get(name));
}

function formatOf(path: string, written: readonly FileOption[]): FormatName {
  const foreign = FOREIGN_ENDING.exec(path.toLowerCase());
  if (foreign)
    throw new PlanisphereError(
      'UNSUPPORTED',
      `COPY cannot write ${foreign[0]} files; it writes CSV, JSON, Arrow and Parquet`,
    );
  const options = new TextOptions(
    written.filter(({ name }) => name === 'format'),
    ['format'],
  );
  return options.choice('format', FORMAT_NAMES) ?? FORMAT_NAMES.find((name) => name === formatNameOf(path)) ?? 'csv';
}

function csvStyle(options: TextOptions, columns: readonly FileColumn[], ending: string): CsvStyle {
  options.choice('encoding', ['utf8', 'utf-8']);
  const delimiter = characterOf(options, 'delimiter') ?? DELIMITERS_BY_ENDING[ending] ?? ',';
  const quote = characterOf(options, 'quote') ?? '"';
  const [escape, nullText] = [characterOf(options, 'escape') ?? quote, options.text('null') ?? ''];
  if (delimiter === quote || delimiter === escape)
    refuse('COPY needs a DELIMITER that differs from its QUOTE and ESCAPE');
  if ([delimiter, quote, '\r', '\n'].some((character) => nullText.includes(character))) {
    refuse('COPY needs a NULL without the DELIMITER, the QUOTE or a line break', options.get('null'));
  }
  const forced = options.get('force_quote');
  const quoted = forced?.value === '*' ? [...columns.keys()] : positionsOf(forced, columns);
  const [header, escapesFormulas] = [options.flag('header') ?? true, options.flag('escape_formulas') ?? false];
  return { delimiter, quote, escape, nullText, header, quoted, escapesFormulas };
}

/** `ending` is that of the files, without `.gz`. */
function styleOf(
  name: FormatName,
  options: TextOptions,
  columns: readonly FileColumn[],
  ending: string,
  isGzipName: boolean,
): FileStyle {
  const format = FORMATS_BY_NAME[name];
  if (format === 'csv' || format === 'json') {
    const gzip = (options.choice('compression', ['gzip', 'none']) ?? (isGzipName ? 'gzip' : 'none')) === 'gzip';
    if (format === 'json') return { format, columns, gzip, isArray: options.flag('array') ?? false };
    return { format, columns, gzip, ...csvStyle(options, columns, name === 'tsv' ? name : ending) };
  }
  if (isGzipName) refuse('only CSV and JSON files can end in .gz');
  if (format === 'arrow') {
    options.choice('compression', ['none']);
    return { format, columns, isStream: ending === 'arrows' };
  }
  const interval = columns.find(({ type }) => type.kind === 'interval');
  if (interval)
    throw new PlanisphereError(
      'UNSUPPORTED',
      `Parquet cannot hold the INTERVAL "${interval.name}" exactly; cast it to TEXT`,
    );
  const compression = options.choice('compression', [...PARQUET_COMPRESSIONS, 'uncompressed']) ?? 'snappy';
  return { format, columns, compression: compression === 'uncompressed' ? 'none' : compression };
}

function bucketsOf(
  options: TextOptions,
  columns: readonly FileColumn[],
  partitionBy: readonly number[],
): ExportPlan['buckets'] {
  const [by, count] = [positionsOf(options.get('bucket_by'), columns), countOf(options, 'buckets', MAX_PARTITIONS)];
  if (by.length > 0 !== (count !== undefined)) refuse('BUCKET_BY (columns) and BUCKETS n go together');
  if (by.some((position) => partitionBy.includes(position)))
    refuse('a column cannot be in both PARTITION_BY and BUCKET_BY');
  return count === undefined ? undefined : { by, count };
}

function checkDistinctNames(columns: readonly FileColumn[]): void {
  const seen = new Set<string>();
  for (const { name } of columns) {
    if (seen.has(nameKey(name)))
      throw new PlanisphereError('AMBIGUOUS_NAME', `COPY would write two columns named "${name}"; rename one with AS`);
    seen.add(nameKey(name));
  }
}

export function planExport({ path, columns, options: written }: ExportRequest): ExportPlan {
  if (path === '') refuse('COPY needs the name of a file');
  if (/^~[/\\]/.test(path)) refuse('~ does not stand for the home folder here; give the path in full');
  const format = formatOf(path, written);
  const options = new TextOptions(
    written,
    [...COMMON_OPTIONS, ...OPTIONS_BY_FORMAT[FORMATS_BY_NAME[format]]],
    OPTION_ALIASES,
  );
  const partitionBy = positionsOf(options.get('partition_by'), columns);
  const stored = columns.filter((_, position) => !partitionBy.includes(position));
  if (stored.length === 0) refuse('PARTITION_BY must leave a column for the files', options.get('partition_by'));
  const buckets = bucketsOf(options, columns, partitionBy);
  const isFolder = partitionBy.length > 0 || buckets !== undefined || /[/\\]$/.test(path);
  const [, pathEnding = '', gz] = /(?:\.(?!gz$)(\w+))?(\.gz)?$/.exec(path.toLowerCase()) ?? [];
  const style = styleOf(format, options, stored, isFolder ? format : pathEnding, gz !== undefined);
  if (style.format !== 'csv' || style.header) checkDistinctNames(columns);
  const [overwrite, append] = [options.flag('overwrite'), options.flag('append')];
  if (append && (overwrite || !isFolder))
    refuse('APPEND adds files to a folder, and does not go with OVERWRITE', options.get('append'));
  if (overwrite === false && !isFolder) refuse('a single file is always replaced', options.get('overwrite'));
  const partRows =
    countOf(options, 'row_group_size', MAX_ROW_GROUP_ROWS) ?? ('gzip' in style ? TEXT_PART_ROWS : ROW_GROUP_ROWS);
  const ending = 'gzip' in style && style.gzip ? `${format}.gz` : format;
  const folder = isFolder
    ? ({ ending, ifFilled: overwrite ? 'overwrite' : append ? 'append' : 'refuse' } as const)
    : undefined;
  return { path, columns, style, partRows, partitionBy, buckets, folder };
}
