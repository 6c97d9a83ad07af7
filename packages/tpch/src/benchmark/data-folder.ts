import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type Database, PlanisphereError, quoteString } from '@planisphere/database';
import { scaleOf } from '../generator/scale.js';
import { columnTypes, TABLE_NAMES, type TableName } from '../generator/schema.js';
import { FILE_FORMATS, type FileFormat } from '../generator/write-tables.js';

/** The eight tables as files of one format. */
export interface DataFolder {
  readonly format: FileFormat;
  pathOf(table: TableName): string;
}

/** Where a folder has several formats, it gives the first that is whole. */
export function findData(folder: string): DataFolder {
  const candidates = FILE_FORMATS.map((format) => ({
    format,
    pathOf: (table: TableName) => join(folder, `${table}.${format}`),
  }));
  const missing = candidates.map(({ pathOf }) => TABLE_NAMES.map(pathOf).filter((path) => !existsSync(path)));
  const whole = candidates.find((_, index) => missing[index].length === 0);
  if (whole) return whole;
  const [fewest] = missing.sort((a, b) => a.length - b.length);
  const lack =
    fewest.length < TABLE_NAMES.length ? fewest.join(', ') : `files such as lineitem.parquet or lineitem.tbl`;
  throw new PlanisphereError('BAD_FILE', `${folder} does not hold the eight tables: it lacks ${lack}`);
}

/** Text needs its columns declared. The other formats keep the types that they were written with. */
export async function attachTables(db: Database, { format, pathOf }: DataFolder, scaleFactor: number): Promise<void> {
  for (const table of TABLE_NAMES) {
    const declared = columnTypes(table, scaleFactor).map(({ name, sql }) => `${name} ${sql}`);
    const columns = format === 'tbl' || format === 'csv' ? `(${declared.join(', ')})` : '';
    await db.query(`CREATE TEMPORARY EXTERNAL TABLE ${table} ${columns} LOCATION ${quoteString(pathOf(table))}`);
  }
}

/** The scale factor of the tables in a folder, from their number of suppliers. */
export async function scaleFactorOfData(db: Database, folder: string): Promise<number> {
  const result = await db.query(
    `SELECT count(s_suppkey) FROM ${quoteString(findData(folder).pathOf('supplier'))} AS s (s_suppkey)`,
  );
  return Number(result.rows()[0][0]) / scaleOf(1).suppliers;
}
