import { cpSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { ROOT } from '../../tools/build/workspace.js';
import { folderWith } from '../files/scratch.js';
import { answersOf, OPTIONS, SCRIPT } from './every-feature.js';
import { cellFiles, made, newPath, NUMBERS, open, rowsOf } from './scratch.js';

async function answersInMemory() {
  const db = await open(undefined, OPTIONS);
  await db.query(SCRIPT);
  return answersOf(db);
}

test('a reopened database answers as one in memory does', async () => {
  const path = await made(SCRIPT, OPTIONS);
  expect(cellFiles(path).length).toBeGreaterThan(2);
  expect(await answersOf(await open(path))).toEqual(await answersInMemory());
});

test('a database of format version 1 opens', async () => {
  const path = newPath();
  cpSync(join(ROOT, 'tests', 'durable', 'version-1'), path, { recursive: true });
  expect(await answersOf(await open(path))).toEqual(await answersInMemory());
});

test('external tables, statistics, samples and what was learned are kept', async () => {
  const [path, file] = [newPath(), join(folderWith(), 'a.csv')];
  writeFileSync(file, 'a\n5\n');
  const [sampled, learned] = ["SELECT * FROM t WHERE name LIKE '%7%'", 'SELECT * FROM t WHERE id % 7 = 1'];
  const describe = async (db) => ({
    statistics: db.catalog.statistics('t'),
    estimates: [(await db.explain(sampled)).root.estimatedRows, (await db.explain(learned)).root.estimatedRows],
    external: await rowsOf(db, 'SELECT * FROM outside'),
  });
  const first = await open(path);
  await first.query(`${NUMBERS}; CREATE EXTERNAL TABLE outside LOCATION '${file}'`);
  await first.learning.observe(learned, 123);
  const before = await describe(first);
  await first.close();
  expect(before).toMatchObject({ estimates: [57, 123], external: [[5]] });
  expect(await describe(await open(path))).toEqual(before);
});

test('another number of partitions is refused, with the way to change it', async () => {
  const path = await made(NUMBERS, { partitions: 3 });
  await expect(open(path, { partitions: 2 })).rejects.toThrow(
    /has 3 partitions, not 2.*ALTER DATABASE SET PARTITIONS = 2/,
  );
  const db = await open(path);
  await db.close();
  expect(db.settings.partitions).toBe(3);
});

test('small writes leave the files alone, until the delta is large', async () => {
  const path = await made(NUMBERS, { cellRows: 300 });
  const before = cellFiles(path).map((file) => readFileSync(file));
  const db = await open(path, { cellRows: 300 });
  await db.query("INSERT INTO t VALUES (0, 'a'); UPDATE t SET name = 'b' WHERE id = 5; DELETE FROM t WHERE id = 6");
  expect(cellFiles(path).map((file) => readFileSync(file))).toEqual(before);
  for (let id = 1000; id < 1600; id += 20)
    await db.query(`INSERT INTO t SELECT ${id} + n, 'c' FROM generate_series(1, 20) AS n`);
  expect(cellFiles(path).length).toBeGreaterThan(before.length);
  await db.close();
  expect(await rowsOf(await open(path), "SELECT count(*), min(id) FROM t WHERE name < 'd'")).toEqual([[602, 0]]);
});

test('a table larger than the memory limit is loaded, analyzed, changed and queried', async () => {
  const [path, options] = [newPath(), { memoryLimit: 6 * 2 ** 20, cellRows: 2048, inlineWork: undefined }];
  const db = await open(path, options);
  const file = join(folderWith(), 'wide.csv');
  writeFileSync(
    file,
    Array.from({ length: 40_000 }, (_, n) => `${n},${n % 5 ? 'abc'[n % 3] : ''},${String(n).padEnd(200, '.')}\n`).join(
      '',
    ),
  );
  await db.query(`CREATE TABLE t (id INTEGER PRIMARY KEY, kind TEXT, padding TEXT); COPY t FROM '${file}';
    SELECT max(kind) FROM t; DELETE FROM t WHERE padding LIKE '%7.%'; UPDATE t SET kind = 'round' WHERE padding LIKE '%00.%'`);
  await db.close();
  const sql = `SELECT count(*), sum(length(padding))::INTEGER, count(*) FILTER (WHERE kind = 'round'), count(DISTINCT kind), count(kind) FROM t`;
  expect(await rowsOf(await open(path, options), sql)).toEqual([[36_000, 7_200_000, 399, 4, 28_399]]);
});
