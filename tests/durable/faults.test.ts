import { existsSync, mkdirSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { backup } from '@planisphere/database';
import { expect, test } from 'vitest';
import { cellFiles, contentsOf, made, newPath, NUMBERS, open, rowsOf } from './scratch.js';

function overwrite(file, text) {
  const bytes = readFileSync(file);
  for (let at = bytes.indexOf(text); at >= 0; at = bytes.indexOf(text)) bytes[at] ^= 1;
  writeFileSync(file, bytes);
}

test.each([
  ['changed', (file) => overwrite(file, 'name 2')],
  ['cut short', (file) => truncateSync(file, 300)],
  ['missing', (file) => rmSync(file)],
])('a cell that is %s is named, and what does not need it still works', async (_, damage) => {
  const path = await made(NUMBERS);
  const last = cellFiles(path)[2];
  damage(last);
  const db = await open(path);
  const error = { code: 'BAD_FILE', message: expect.stringContaining(basename(last)) };
  await expect(db.query('SELECT max(name) FROM t')).rejects.toMatchObject(error);
  expect(await rowsOf(db, 'SELECT max(name) FROM t WHERE id <= 200')).toEqual([['name 99']]);
  const target = newPath();
  await expect(backup(path, target)).rejects.toMatchObject(error);
  expect(contentsOf(target)).toEqual([]);
  await db.query('DROP TABLE t');
});

test('damaged rows of the delta are found', async () => {
  const path = await made("CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('precious')");
  overwrite(join(path, 'catalog.mdb'), 'precious');
  await expect(open(path)).rejects.toThrow(/catalog\.mdb is damaged: its record cell\/.* fails its checksum/);
});

test('a catalog that is cut short is an error, and not the end of the process', async () => {
  const path = await made(NUMBERS);
  truncateSync(join(path, 'catalog.mdb'), statSync(join(path, 'catalog.mdb')).size / 4);
  await expect(open(path)).rejects.toMatchObject({ code: 'BAD_FILE', message: expect.stringContaining('catalog.mdb') });
});

test.each([
  ['a newer format', 'planisphere.json', '{"format":"planisphere","version":2}', /format version 2.*reads up to 1/],
  ['a strange marker', 'planisphere.json', 'hello', /is not a Planisphere database/],
  ['an empty catalog', 'catalog.mdb', '', /is damaged: catalog\.mdb is missing or empty/],
])('%s is refused untouched', async (_, name, text, message) => {
  const path = await made(NUMBERS);
  writeFileSync(join(path, name), text);
  const before = contentsOf(path);
  await expect(open(path)).rejects.toThrow(message);
  await expect(backup(path, newPath())).rejects.toThrow(message);
  expect(contentsOf(path)).toEqual(before);
});

test('a file, or a folder of other things, is refused untouched', async () => {
  const path = newPath();
  mkdirSync(path);
  writeFileSync(join(path, 'notes.txt'), 'mine');
  await expect(open(path)).rejects.toThrow(`${path} is not a Planisphere database`);
  await expect(open(join(path, 'notes.txt'))).rejects.toThrow('is a file, and a database is a folder');
  await expect(backup(await made(NUMBERS), path)).rejects.toThrow('it is not an empty folder');
  expect(contentsOf(path)).toEqual([['notes.txt', btoa('mine')]]);
});

test("another engine's name for a database in memory makes no folder", async () => {
  await expect(open(':memory:')).rejects.toThrow('for a database in memory give no path');
  expect(existsSync(':memory:')).toBe(false);
});

test('a cancelled backup leaves no database, even if there is no cell to copy', async () => {
  const [path, target] = [await made('CREATE TABLE t (a INTEGER)'), newPath()];
  await expect(backup(path, target, { signal: AbortSignal.abort() })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(contentsOf(target)).toEqual([]);
});

test('a backup of nothing makes nothing', async () => {
  const [path, target] = [newPath(), newPath()];
  await expect(backup(path, target)).rejects.toThrow(`there is no database in ${path}`);
  expect([path, target].filter(existsSync)).toEqual([]);
});

test('a cell that cannot be written fails its statement alone', async () => {
  const path = newPath();
  const db = await open(path);
  await db.query('CREATE TABLE t (id INTEGER); INSERT INTO t VALUES (1)');
  rmSync(join(path, 'cells'), { recursive: true });
  writeFileSync(join(path, 'cells'), '');
  const bulk = 'INSERT INTO t SELECT n FROM generate_series(1, 200) AS n';
  await expect(db.query(bulk)).rejects.toThrow(/cannot write .*\.arrow/);
  rmSync(join(path, 'cells'));
  await db.query(bulk);
  await db.close();
  expect(await rowsOf(await open(path), 'SELECT count(*) FROM t')).toEqual([[201]]);
});
