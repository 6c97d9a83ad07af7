import { readdirSync } from 'node:fs';
import { resolve } from 'node:path';
import { type Database, quoteName, quoteString } from '@planisphere/database';
import { loadTables } from '@planisphere/tpch';
import { badFile, readText } from '../files/read-files.js';
import type { Settings } from './config.js';

async function copyTables(
  db: Database,
  tables: readonly string[],
  folder: string,
  copyOptions?: string,
): Promise<void> {
  const files = new Map(readdirSync(folder).map((file) => [file.toLowerCase(), file]));
  const copies = tables.map((table) => {
    const file = files.get(`${table.toLowerCase()}.csv`);
    if (!file) throw badFile(`data.csvFolder: ${folder} has no ${table}.csv`);
    return `COPY ${quoteName(table)} FROM ${quoteString(resolve(folder, file))}${copyOptions ? ` (${copyOptions})` : ''}`;
  });
  for (const copy of copies) await db.query(copy);
}

export async function loadData(db: Database, data: Settings['data'], folder: string): Promise<void> {
  if (data.schemaFile) await db.query(readText(resolve(folder, data.schemaFile)));
  const declared = db.catalog.tables().map(({ name }) => name);
  if (data.csvFolder) await copyTables(db, declared, resolve(folder, data.csvFolder), data.copyOptions);
  if (data.tpch) await loadTables(db, { scaleFactor: data.tpch });
  if (data.sql) await db.query(data.sql);
}
