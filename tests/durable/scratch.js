import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { Database } from '@planisphere/database';
import { onTestFinished } from 'vitest';
import { folderWith } from '../files/scratch.js';

export { rowsOf } from '../files/scratch.js';

export const newPath = () => join(folderWith(), 'db');

/** Cells of 50 rows or more get files, and all work stays on this thread. */
export async function open(path, options = {}) {
  const db = await Database.open({ path, threads: 1, cellRows: 100, inlineWork: 2 ** 30, warmUp: false, ...options });
  onTestFinished(() => db.close());
  return db;
}

/** A closed database that has run the script. */
export async function made(script, options) {
  const path = newPath();
  const db = await open(path, options);
  await db.query(script);
  await db.close();
  return path;
}

export const cellFiles = (path) =>
  readdirSync(join(path, 'cells'))
    .sort()
    .map((name) => join(path, 'cells', name));

/** Every file beneath a folder, with its bytes. */
export const contentsOf = (folder) =>
  readdirSync(folder, { recursive: true, encoding: 'utf8' })
    .filter((name) => statSync(join(folder, name)).isFile())
    .map((name) => [name, readFileSync(join(folder, name), 'base64')]);

export const NUMBERS = `CREATE TABLE t (id INTEGER PRIMARY KEY, name TEXT);
  INSERT INTO t SELECT n, 'name ' || n FROM generate_series(1, 300) AS n`;
