import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { openDatabase, rowsOf } from '../test/open-database.js';

const scratch = mkdtempSync(join(tmpdir(), 'planisphere-ordering-'));
afterAll(() => rmSync(scratch, { recursive: true }));

const EVEN_KEYS = (layout = '') => `
  CREATE TABLE t (k INTEGER, tag TEXT) ${layout};
  INSERT INTO t SELECT 2 * n, 'tag ' || n % 7 FROM generate_series(1, 80000) AS n`;

const isSorted = (db) => db.catalog.statistics('t').columns.k.sorted;
const insert = (db, first, count, step) =>
  db.query(`INSERT INTO t SELECT ${first} + ${step} * n, 'late' FROM generate_series(${count} - 1, 0, -1) AS n`);

test('rows that are added among the others are merged into their order, and none is lost', async () => {
  const db = await openDatabase(EVEN_KEYS('DISTRIBUTED BY (k)'), { partitions: 2, cellRows: 4096 });
  const totals = async () =>
    (await rowsOf(db, "SELECT count(*), sum(k), sum(k) FILTER (WHERE tag = 'late') FROM t"))[0];
  const keepsOrder = async (first, step) => {
    await db.query(`DELETE FROM t WHERE k BETWEEN ${first} AND ${first} + 50`);
    const [count, sum, lateSum] = (await totals()).map(Number);
    await insert(db, first, 400, step);
    const added = 400 * first + (step * 399 * 400) / 2;
    expect((await totals()).map(Number)).toEqual([count + 400, sum + added, lateSum + added]);
    expect(isSorted(db)).toBe(true);
  };
  const firsts = fc.oneof(fc.integer({ min: -500, max: 160_500 }), fc.constantFrom(-100, 159_900));
  await fc.assert(fc.asyncProperty(firsts, fc.integer({ min: 1, max: 9 }), keepsOrder), { seed: 1, numRuns: 10 });
});

test('a merge waits until the rows are many enough for the cells that it rewrites', async () => {
  const db = await openDatabase(EVEN_KEYS(), { cellRows: 4096 });
  await insert(db, 1, 200, 800);
  expect(isSorted(db)).toBe(false);
  await insert(db, 3, 10_000, 16);
  expect(isSorted(db)).toBe(true);
  expect(await rowsOf(db, 'SELECT k FROM t LIMIT 4')).toEqual([[1], [2], [3], [4]]);
});

test('one late row is merged once others have followed it', async () => {
  const db = await openDatabase(`${EVEN_KEYS()}; INSERT INTO t VALUES (1, 'late')`);
  expect(isSorted(db)).toBe(false);
  await db.query("INSERT INTO t SELECT n, 'next' FROM generate_series(200000, 240000) AS n");
  expect([isSorted(db), await rowsOf(db, 'SELECT count(*), min(k) FROM t')]).toEqual([true, [[120_002, 1]]]);
});

test('each user partition is merged by itself', async () => {
  const db = await openDatabase(
    EVEN_KEYS('PARTITION BY RANGE (k) (PARTITION low VALUES LESS THAN (80000), PARTITION high DEFAULT)'),
  );
  await insert(db, 79_001, 1000, 2);
  expect(isSorted(db)).toBe(true);
  expect(await rowsOf(db, 'SELECT partition_name, rows FROM system.skew')).toEqual([
    ['low', 40_499],
    ['high', 40_501],
  ]);
});

test('a table that is still sorted on another column keeps the order of its inserts', async () => {
  const db = await openDatabase(`
    CREATE TABLE t AS SELECT n AS k, n AS id FROM generate_series(1, 40000) AS n;
    INSERT INTO t SELECT n, 40000 + n FROM generate_series(1, 200) AS n`);
  expect([isSorted(db), db.catalog.statistics('t').columns.id.sorted]).toEqual([false, true]);
});

test('a merge on disk conflicts with no transaction, and loses none of their changes', async () => {
  const path = join(scratch, 'database');
  const db = await openDatabase(EVEN_KEYS(), { path });
  const [deleting, inserting] = [db.connect(), db.connect()];
  await deleting.query('BEGIN; DELETE FROM t WHERE k = 4');
  await inserting.query('BEGIN');
  await insert(inserting, 1, 200, 4);
  await insert(db, 3, 200, 4);
  await db.query('DELETE FROM t WHERE k = 6');
  await deleting.query('COMMIT');
  await inserting.query('COMMIT');
  await db.close();
  const reopened = await openDatabase('', { path });
  expect(await rowsOf(reopened, 'SELECT k FROM t WHERE k < 9 ORDER BY k')).toEqual([[1], [2], [3], [5], [7], [8]]);
  expect(await rowsOf(reopened, 'SELECT count(*), count(DISTINCT k) FROM t')).toEqual([[80_398, 80_398]]);
  await reopened.query('DELETE FROM t WHERE k = 8');
  expect(isSorted(reopened)).toBe(true);
});
