import {
  canCast,
  commonType,
  type DataType,
  DOUBLE,
  isExactType,
  isFloatType,
  nameKey,
  PlanisphereError,
  suggest,
  TEXT,
  typeName,
  type Value,
} from '@planisphere/cascades';
import type { StoredFile } from '../files/file-store.js';
import type { FileColumn, FileDescription } from '../formats/file-format.js';
import { folderValues, partitionType, partitionValue } from './partition-folders.js';
import type { TableOptions } from './table-options.js';

export interface DescribedFile {
  readonly file: StoredFile;
  readonly description: FileDescription;
}

/** Where a file has a column of its table: at a position, or as one value for all its rows. */
export type ColumnOrigin = { readonly position: number; readonly type: DataType } | { readonly value: Value };

export interface MatchedColumns {
  readonly columns: readonly FileColumn[];
  /** For each file, for each column. */
  readonly origins: readonly (readonly ColumnOrigin[])[];
}

/** By the keys of their names. */
interface FileNames {
  readonly stored: ReadonlyMap<string, FileColumn & { readonly position: number }>;
  readonly folders: ReadonlyMap<string, { readonly key: string; readonly text: string }>;
}

/** A repeated name gets a number, as does a missing one. */
function storedColumns(columns: readonly FileColumn[]): FileNames['stored'] {
  const stored = new Map<string, FileColumn & { position: number }>();
  columns.forEach(({ name: written, type }, position) => {
    const stem = written || `column${position}`;
    let name = stem;
    for (let copy = 1; stored.has(nameKey(name)); copy++) name = `${stem}_${copy}`;
    stored.set(nameKey(name), { name, type, position });
  });
  return stored;
}

function namesOf({ file, description }: DescribedFile, { partitioned, namesFiles }: TableOptions): FileNames {
  const folders = partitioned ? folderValues(file.name) : [];
  if (namesFiles) folders.push({ key: 'filename', text: file.name });
  return {
    stored: storedColumns(description.columns),
    folders: new Map(folders.map((folder) => [nameKey(folder.key), folder])),
  };
}

/** A column with no value says nothing of its type. */
function isVacant({ splits }: FileDescription, position: number): boolean {
  return splits.every(({ rowCount, columns }) => rowCount === 0 || columns[position]?.nullCount === rowCount);
}

/** False if a column of exact numbers may hold one past 2^53. A text file states no range for long integers. */
function fitsDouble({ splits }: FileDescription, position: number, isText: boolean): boolean {
  const fits = (bound: Value | undefined): boolean => (bound === undefined ? !isText : typeof bound !== 'bigint');
  return splits.every(({ columns, rowCount }) => {
    const { min, max, nullCount } = columns[position] ?? {};
    return rowCount === 0 || nullCount === rowCount || (fits(min) && fits(max));
  });
}

/** Every stored column in the order in which they first appear, and then the folders' own. */
function inferColumns(files: readonly DescribedFile[], names: readonly FileNames[], isText: boolean): FileColumn[] {
  const columns = new Map<string, FileColumn & { vacant: boolean }>();
  names.forEach(({ stored }, index) => {
    for (const [key, { name, type, position }] of stored) {
      const [known, vacant] = [columns.get(key), isVacant(files[index].description, position)];
      if (!known || (known.vacant && !vacant)) columns.set(key, { name: known?.name ?? name, type, vacant });
      else if (!vacant) columns.set(key, { ...known, type: commonType(known.type, type) ?? TEXT });
    }
  });
  for (const [key, column] of columns) {
    if (!isFloatType(column.type)) continue;
    const exact = names.flatMap(({ stored }, index) => {
      const own = stored.get(key);
      return own && isExactType(own.type) ? fitsDouble(files[index].description, own.position, isText) : [];
    });
    if (exact.length > 0) columns.set(key, { ...column, type: exact.includes(false) ? TEXT : DOUBLE });
  }
  for (const { folders } of names) {
    for (const [key, { key: name }] of folders) {
      if (columns.has(key)) continue;
      const type = partitionType(names.flatMap((other) => other.folders.get(key)?.text ?? []));
      columns.set(key, { name, type, vacant: false });
    }
  }
  return [...columns.values()].map(({ name, type }) => ({ name, type }));
}

/** Declared columns that the files do not name take the files' columns in order, if that leaves no doubt. */
function withDeclaredNames(declared: readonly FileColumn[], names: FileNames[], fileName: string): FileNames[] {
  const isNamed = (key: string): boolean => names.some(({ stored, folders }) => stored.has(key) || folders.has(key));
  const missing = declared.find(({ name }) => !isNamed(nameKey(name)));
  if (!missing) return names;
  return names.map(({ stored, folders }) => {
    const keys = declared.map(({ name }) => nameKey(name)).filter((key) => stored.has(key) || !folders.has(key));
    const isInOrder = keys.every((key, position) => (stored.get(key)?.position ?? position) === position);
    const columns = [...stored.values()];
    if (keys.length === stored.size && isInOrder)
      return { folders, stored: new Map(keys.map((key, position) => [key, columns[position]])) };
    const found = columns.map(({ name }) => name);
    const message = `${fileName} has no column "${missing.name}"; it has ${found.join(', ')}`;
    throw new PlanisphereError('UNKNOWN_COLUMN', message, { suggestion: suggest(missing.name, found) });
  });
}

function originOf({ name, type }: FileColumn, { stored, folders }: FileNames, described: DescribedFile): ColumnOrigin {
  const { file, description } = described;
  const [folder, column] = [folders.get(nameKey(name)), stored.get(nameKey(name))];
  if (folder) return { value: partitionValue(folder.text, type, file.name) };
  if (!column) return { value: null };
  if (canCast(column.type, type, 'explicit')) return { position: column.position, type: column.type };
  if (isVacant(description, column.position)) return { value: null };
  const message = `${file.name}: column "${name}" is ${typeName(column.type)}, which cannot be read as ${typeName(type)}`;
  throw new PlanisphereError('TYPE_MISMATCH', message);
}

/** Matches columns by name across files. A file that lacks one gives NULL for it. */
export function matchColumns(
  files: readonly DescribedFile[],
  declared: readonly FileColumn[] | undefined,
  options: TableOptions,
): MatchedColumns {
  const own = files.map((file) => namesOf(file, options));
  const names = declared && files.length > 0 ? withDeclaredNames(declared, own, files[0].file.name) : own;
  const columns = declared ?? inferColumns(files, names, options.format.parsesText);
  return {
    columns,
    origins: files.map((file, index) => columns.map((column) => originOf(column, names[index], file))),
  };
}
