import { type DataType, isFloatType, type TableDefinition, type Value } from '@planisphere/cascades';
import {
  type Allocator,
  type Cell,
  cellValueReader,
  type ColumnFile,
  columnFromValues,
  encodeCell,
  filedColumn,
  NOT_LOADED,
} from '@planisphere/runtime';
import { storedTypes } from '../tables/origins.js';

/** A column's place, in a file that is named within the folder of cells. */
type NamedColumn = Omit<ColumnFile, 'path'> & { readonly name: string };

/** A cell as the catalog has it. The columns that have no file are its part of the row delta. */
export interface CellRecord {
  readonly rowCount: number;
  readonly userPartition?: string | undefined;
  readonly columns: readonly (NamedColumn | null)[];
  /** For each row, its values in the columns that have no file. Empty if all have one. */
  readonly rows: readonly (readonly Value[])[];
}

/** JSON has no big integers, and no NaN, infinities or -0. Those are spelled as text. */
function toJson(value: Value): Value {
  if (Object.is(value, -0)) return '-0';
  return typeof value === 'bigint' || (typeof value === 'number' && !Number.isFinite(value)) ? String(value) : value;
}

function fromJson(value: Value, type: DataType): Value {
  if (typeof value !== 'string' || type.kind === 'text' || type.kind === 'bytea') return value;
  return isFloatType(type) ? Number(value) : BigInt(value);
}

/** The name of a cell's file within its folder. */
export function fileNameOf(path: string): string {
  return path.slice(path.lastIndexOf('/') + 1);
}

export function pathIn(folder: string, name: string): string {
  return `${folder}/${name}`;
}

function named({ path, ...place }: ColumnFile): NamedColumn {
  return { name: fileNameOf(path), ...place };
}

export function located({ name, ...place }: NamedColumn, folder: string): ColumnFile {
  return { path: pathIn(folder, name), ...place };
}

export function recordOfCell(cell: Cell, table: TableDefinition): CellRecord {
  const { rowCount, userPartition, columns } = cell;
  const readers = storedTypes(table, cell).flatMap((type, at) =>
    columns[at].file ? [] : cellValueReader(cell, at, type),
  );
  const length = readers.length > 0 ? rowCount : 0;
  return {
    rowCount,
    userPartition,
    columns: columns.map(({ file }) => (file ? named(file) : null)),
    rows: Array.from({ length }, (_, row) => readers.map((read) => toJson(read(row)))),
  };
}

/** Its rows of the delta are encoded as columns, in one block. */
export function cellOfRecord(record: CellRecord, table: TableDefinition, folder: string, allocator: Allocator): Cell {
  const { rowCount, userPartition, rows } = record;
  const types = storedTypes(table, record).filter((_, position) => !record.columns[position]);
  const data = types.map((type, at) =>
    columnFromValues(
      rows.map((row) => fromJson(row[at], type)),
      type,
    ),
  );
  const delta =
    types.length > 0 ? encodeCell({ rowCount, columns: data }, types, allocator) : { columns: [], block: NOT_LOADED };
  let next = 0;
  const columns = record.columns.map((column) =>
    column ? filedColumn(located(column, folder)) : delta.columns[next++],
  );
  return { rowCount, userPartition, columns, block: delta.block };
}
