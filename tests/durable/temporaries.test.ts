import { existsSync, writeFileSync } from 'node:fs';
import { backup } from '@planisphere/database';
import { expect, test } from 'vitest';
import { cellFiles, made, newPath, open, rowsOf } from './scratch.js';

const TEMPORARIES = `CREATE TEMP TABLE "Scratch" AS SELECT n FROM generate_series(1, 200) AS n;
  CREATE TEMPORARY TABLE s.keys (id INTEGER PRIMARY KEY);
  CREATE INDEX ON s.keys (id);
  CREATE TEMP VIEW recent AS SELECT * FROM scratch;
  CREATE TABLE IF NOT EXISTS kept (id INTEGER REFERENCES s.keys)`;

const namesIn = async (db) => (await rowsOf(db, 'SHOW TABLES')).map(([name]) => name);

test('temporary tables and views end with the opening that made them', async () => {
  const path = await made(TEMPORARIES);
  expect(cellFiles(path)).toEqual([]);
  const db = await open(path);
  expect(await namesIn(db)).toEqual(['kept']);
  await db.query(TEMPORARIES);
  await (await open(path)).close();
  expect(await rowsOf(db, 'SELECT count(*) FROM recent')).toEqual([[200]]);
});

test('those of an opening that was never closed go at the next one', async () => {
  const [path, copy] = [newPath(), newPath()];
  await (await open(path)).query(TEMPORARIES);
  await backup(path, copy);
  expect(await namesIn(await open(copy))).toEqual(['kept']);
});

test('a temporary table replaces only another', async () => {
  const db = await open(await made('CREATE TABLE kept (id INTEGER)'));
  await db.query('CREATE TEMP TABLE t (a INTEGER); CREATE OR REPLACE TEMP TABLE t (b INTEGER)');
  await expect(db.query('CREATE OR REPLACE TEMP TABLE kept AS SELECT 1')).rejects.toThrow(
    'a temporary table cannot replace the permanent "kept"',
  );
});

test('a temporary external table ends too, and its file stays', async () => {
  const file = `${newPath()}.csv`;
  writeFileSync(file, 'a\n1\n');
  const path = await made(`CREATE TEMPORARY EXTERNAL TABLE e LOCATION '${file}'`);
  expect(await namesIn(await open(path))).toEqual([]);
  expect(existsSync(file)).toBe(true);
});
