import { posix } from 'node:path';
import { BOOLEAN, type FileTable, parseValue, PlanisphereError, suggest } from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import type { FileFormat, FileOption } from '../formats/file-format.js';
import { formatNameOf, FORMATS } from '../formats/formats.js';
import type { FoundFiles } from './find-files.js';

const TABLE_OPTIONS = ['format', 'hive_partitioning', 'statistics', 'filename', 'union_by_name'];

/** How to read a table's files. */
export interface TableOptions {
  readonly formatName: string;
  readonly format: FileFormat;
  /** Those that the format reads itself. */
  readonly formatOptions: readonly FileOption[];
  /** Whether `key=value` folders give columns. */
  readonly partitioned: boolean;
  /** Whether the least and greatest values that the files state are used. */
  readonly trustsStatistics: boolean;
  /** Whether a last column gives each row's file. */
  readonly namesFiles: boolean;
}

/** `ndjson` and DuckDB's `csv_auto` are names for `json` and `csv`. */
function givenFormat(options: readonly FileOption[]): string | undefined {
  const option = options.find(({ name }) => name === 'format');
  if (!option) return undefined;
  const written = String(option.value)
    .toLowerCase()
    .replace(/_auto$/, '');
  const name = formatNameOf(`.${written}`);
  if (name) return name;
  const names = Object.keys(FORMATS);
  const message = `there is no file format "${written}"; the formats are ${names.join(', ')}`;
  throw new PlanisphereError('INVALID_ARGUMENT', message, { suggestion: suggest(written, names) });
}

/** The format that the options give, or else the path's extension. */
export function formatOfLocation({ path, options }: FileTable['files']): string | undefined {
  return givenFormat(options) ?? formatNameOf(path);
}

function onlyFormat({ root, files }: FoundFiles): string {
  const names = [...new Set(files.flatMap(({ name }) => formatNameOf(name) ?? []))];
  if (names.length === 1) return names[0];
  const fault =
    names.length > 1 ? `holds ${names.sort().join(' and ')} files` : 'has no extension that tells its format';
  const advice = `name the format, as in read_${names[0] ?? 'csv'}('...')`;
  throw new PlanisphereError('BAD_FILE', `${root} ${fault}; ${advice}`);
}

export async function loadFormat(name: string): Promise<FileFormat> {
  const { load } = FORMATS[name];
  if (!load) throw new PlanisphereError('UNSUPPORTED', `reading ${name} files in place is not supported`);
  return load();
}

export function flagOf(options: readonly FileOption[], name: string, usual: boolean): boolean {
  const option = options.find((given) => given.name === name);
  if (!option) return usual;
  try {
    return parseValue(String(option.value ?? true), BOOLEAN) === true;
  } catch {
    throw new PlanisphereError('INVALID_ARGUMENT', `the option ${name} must be true or false`);
  }
}

export async function tableOptionsOf(options: readonly FileOption[], found: FoundFiles): Promise<TableOptions> {
  const formatName = givenFormat(options) ?? (found.files.length > 0 ? onlyFormat(found) : 'csv');
  const format = await loadFormat(formatName);
  const known = [...new Set([...format.optionNames, ...TABLE_OPTIONS])];
  options.forEach(({ name }, index) => {
    if (!known.includes(name)) {
      const message = `${formatName} files have no option "${name}"; they have ${known.join(', ')}`;
      throw new PlanisphereError('INVALID_ARGUMENT', message, { suggestion: suggest(name, known) });
    }
    if (options.findIndex((other) => other.name === name) < index) {
      throw new PlanisphereError('INVALID_ARGUMENT', `the option ${name} is given more than once`);
    }
  });
  if (!flagOf(options, 'union_by_name', true))
    throw new PlanisphereError('UNSUPPORTED', 'columns are always matched by name');
  return {
    formatName,
    format,
    formatOptions: options.filter(({ name }) => !TABLE_OPTIONS.includes(name)),
    partitioned: flagOf(options, 'hive_partitioning', true),
    trustsStatistics: flagOf(options, 'statistics', true),
    namesFiles: flagOf(options, 'filename', false),
  };
}

/** A folder may hold notes beside its data. Hive's files have no extension. */
export function dataFiles({ kind, files }: FoundFiles, formatName: string): readonly StoredFile[] {
  const isOfFormat = ({ name }: StoredFile): boolean => formatNameOf(name) === formatName;
  if (kind !== 'folder' || !files.some(isOfFormat)) return files;
  return files.filter((file) => isOfFormat(file) || posix.extname(file.name) === '');
}
