import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { loadDurable } from '@planisphere/storage';
import { expect, onTestFinished, test, vi } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';

const OPTIONS = { partitions: 2, cellRows: 10 };
const TABLE = `CREATE TABLE t (id INTEGER PRIMARY KEY, site INTEGER) DISTRIBUTED BY (id);
  INSERT INTO t SELECT i, i % 7 FROM generate_series(1, 600) s(i)`;
const BY_SITE = 'ALTER TABLE t SET DISTRIBUTED BY (site)';
const progressOf = async (db) => (await db.query('SELECT * FROM system.redistributions')).toObjects();
const distributionOf = (db) => db.catalog.table('t').distribution;

/** Starts a redistribution, and waits until it has copied some rows. */
async function startMoving(db, sql = BY_SITE, options = {}) {
  const outcome = db.query(sql, [], options).catch((error) => error);
  while (!(await progressOf(db)).at(0)?.rows_done) await nextTurn();
  return { outcome };
}

test('plans use the new layout, and a transaction keeps the old one until it commits', async () => {
  const db = await openDatabase(TABLE, OPTIONS);
  const connection = db.connect();
  await connection.query('BEGIN; DELETE FROM t WHERE id = 1; CREATE TABLE u AS SELECT * FROM t DISTRIBUTED BY (site)');
  expect(await db.query(BY_SITE)).toMatchObject({ command: 'ALTER TABLE', rowCount: 600 });
  await db.query('ALTER DATABASE SET PARTITIONS = 5');
  const sql = 'SELECT count(*) FROM t JOIN u USING (site) WHERE site = 1';
  expect([(await connection.explain(sql)).partitions, db.settings.partitions]).toEqual([2, 5]);
  await connection.query('COMMIT');
  expect(await rowsOf(db, sql)).toEqual([[85 * 85]]);
  expect([(await db.explain(sql)).partitions, distributionOf(db)]).toEqual([5, { kind: 'hashed', columns: [1] }]);
});

test('it shows its progress, and writes on its own connection go on', async () => {
  const db = await openDatabase(TABLE, OPTIONS);
  const { outcome } = await startMoving(db);
  await db.query('DELETE FROM t WHERE id <= 100');
  expect(await progressOf(db)).toMatchObject([
    { table_name: 't', distribution: 'BY (site)', partitions: 2, running: true, rows_total: 500 },
  ]);
  await outcome;
  expect([await progressOf(db), await rowsOf(db, 'SELECT count(*), min(id) FROM t')]).toEqual([[], [[500, 101]]]);
});

test('it ends although every row is rewritten between its batches', async () => {
  const db = await openDatabase(TABLE, OPTIONS);
  let [isDone, updates] = [false, 0];
  const moved = db.query(BY_SITE).finally(() => (isDone = true));
  for (; !isDone; updates++) await Promise.all([db.query('UPDATE t SET site = site + 1'), nextTurn()]);
  await moved;
  expect(await rowsOf(db, 'SELECT count(*) FROM t WHERE site = id % 7 + $1', [updates])).toEqual([[600]]);
});

test.each([
  ['its signal', (_, controller) => controller.abort()],
  ['its table', (db) => db.query('ALTER TABLE t CANCEL REDISTRIBUTION')],
  ['the database', (db) => db.query('ALTER DATABASE CANCEL REDISTRIBUTION')],
])('cancelled through %s, it leaves nothing behind', async (_, cancel) => {
  const db = await openDatabase(TABLE, OPTIONS);
  const [controller, before] = [new AbortController(), [distributionOf(db), db.usedBytes]];
  const { outcome } = await startMoving(db, BY_SITE, { signal: controller.signal });
  await cancel(db, controller);
  expect(await outcome).toMatchObject({ code: 'CANCELLED' });
  expect([await progressOf(db), distributionOf(db), db.usedBytes]).toEqual([[], ...before]);
});

test.each([
  [BY_SITE, 'DROP TABLE t', 'CANCELLED'],
  [BY_SITE, 'TRUNCATE t', undefined],
  [BY_SITE, 'ALTER TABLE t ADD CHECK (site < 7)', undefined],
  [BY_SITE, 'ALTER TABLE t SET DISTRIBUTED REPLICATED', undefined],
  ['ALTER DATABASE SET PARTITIONS = 3', 'DROP TABLE t', undefined],
])('%s beside %s gives the error %s', async (sql, other, code) => {
  const db = await openDatabase(TABLE, OPTIONS);
  const { outcome } = await startMoving(db, sql);
  await db.query(other);
  expect((await outcome).code).toBe(code);
  await db.query('DROP TABLE IF EXISTS t');
  expect(db.usedBytes).toBe(0);
});

test.each([
  ['the same statement goes on', BY_SITE, true],
  ['another starts afresh', 'ALTER TABLE t SET DISTRIBUTED RANDOMLY', false],
])('after the disk was lost halfway, %s', async (_, sql, resumes) => {
  const path = mkdtempSync(join(tmpdir(), 'planisphere-redistribute-'));
  onTestFinished(() => rmSync(path, { recursive: true }));
  const options = { ...OPTIONS, cellRows: 50, path };
  const stopped = await openDatabase(TABLE, options);
  const { outcome } = await startMoving(stopped);
  const commit = vi.spyOn((await loadDurable()).DurableStore.prototype, 'commit').mockRejectedValue(new Error('lost'));
  expect((await outcome).message).toBe('lost');
  commit.mockRestore();
  await stopped.close();

  const db = await openDatabase('DELETE FROM t WHERE id % 10 = 0', options);
  const [{ running, rows_done }] = await progressOf(db);
  const { rowCount } = await db.query(sql);
  expect([running, await rowsOf(db, 'SELECT count(*), count(DISTINCT id) FROM t')]).toEqual([false, [[540, 540]]]);
  if (resumes) expect(rowCount).toBeLessThanOrEqual(600 - rows_done);
  else expect(rowCount).toBe(540);
  await db.close();
});

test.each([
  ['BEGIN; ALTER TABLE t SET DISTRIBUTED RANDOMLY', 'cannot run inside a transaction'],
  ['ALTER TABLE t SET DISTRIBUTED BY (sight)', 'sight'],
  ['ALTER TABLE v SET DISTRIBUTED RANDOMLY', 'does not exist'],
  ['ALTER DATABASE SET PARTITIONS = 0', 'from 1 to 1024'],
  ['ALTER DATABASE SET PARTITIONS = 2.5', 'from 1 to 1024'],
])('%s is refused', async (sql, message) => {
  expect((await failureOf((await openDatabase(TABLE)).query(sql))).message).toContain(message);
});
