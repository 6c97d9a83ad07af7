import { describe, expect, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';

const TABLES = `CREATE TABLE t (id INTEGER PRIMARY KEY, n INTEGER); INSERT INTO t VALUES (1, 0), (2, 0);
  CREATE TABLE child (id INTEGER REFERENCES t); CREATE TABLE u (a INTEGER)`;
const CONFLICT = 'TRANSACTION_CONFLICT';
const valuesOf = async (db, sql) => (await rowsOf(db, sql)).flat();
const codeOf = (promise) =>
  promise.then(
    () => 'done',
    ({ code }) => code,
  );

describe('of two transactions that overlap, in either order', () => {
  test.each([
    ['UPDATE t SET n = 1 WHERE id = 1', 'UPDATE t SET n = 2 WHERE id = 2', 'done'],
    ['UPDATE t SET n = n WHERE id = 1', 'UPDATE t SET n = n WHERE id = 1', CONFLICT],
    ['INSERT INTO t VALUES (3, 0)', 'INSERT INTO t VALUES (3, 1)', CONFLICT],
    ['DELETE FROM t WHERE id = 1', 'INSERT INTO child VALUES (1)', CONFLICT],
    ['DELETE FROM t WHERE id = 1', 'CREATE TABLE v (id INTEGER REFERENCES t); INSERT INTO v VALUES (1)', CONFLICT],
    ['DELETE FROM t WHERE id = 1', 'ALTER TABLE w ADD FOREIGN KEY (id) REFERENCES t', CONFLICT],
    ['ALTER TABLE u ADD CHECK (a > 0)', 'INSERT INTO u VALUES (0)', CONFLICT],
    ['DROP TABLE u', 'INSERT INTO u VALUES (0)', CONFLICT],
    ['DROP TABLE u', 'CREATE VIEW v AS SELECT * FROM u', CONFLICT],
    ['CREATE TABLE v (a INTEGER)', 'CREATE VIEW V AS SELECT 1', CONFLICT],
    ['CREATE TABLE v (a INTEGER)', 'DROP TABLE u', 'done'],
    ['CREATE INDEX i ON u (a); ANALYZE', 'INSERT INTO u VALUES (0)', 'done'],
  ])('%s | %s: %s', async (one, other, outcome) => {
    for (const [first, second] of [
      [one, other],
      [other, one],
    ]) {
      const db = await openDatabase(`${TABLES}; CREATE TABLE w AS SELECT 1 AS id`);
      const connection = db.connect();
      await connection.query(`BEGIN; ${second}`);
      await db.query(`BEGIN; ${first}; COMMIT`);
      expect([await codeOf(connection.query('COMMIT')), connection.inTransaction]).toEqual([outcome, false]);
    }
  });
});

test('one ROLLBACK may follow a COMMIT that failed', async () => {
  const db = await openDatabase(`${TABLES}; BEGIN; DELETE FROM t`);
  await db.connect().query('DELETE FROM t');
  const codes = [];
  for (const sql of ['COMMIT', 'ROLLBACK', 'ROLLBACK']) codes.push(await codeOf(db.query(sql)));
  expect(codes).toEqual([CONFLICT, 'done', 'INVALID_QUERY']);
});

test('a read-only transaction refuses writes until it ends', async () => {
  const db = await openDatabase(`${TABLES}; BEGIN READ ONLY`);
  expect([await codeOf(db.query('DELETE FROM t')), await codeOf(db.query('COMMIT; DELETE FROM t'))]).toEqual([
    'NOT_ALLOWED',
    'done',
  ]);
});

test('open transactions number their rows apart, and one that ends badly gives its numbers back', async () => {
  const db = await openDatabase('CREATE TABLE t (id SERIAL PRIMARY KEY, a INTEGER CHECK (a > 0))');
  const [connection, insert] = [db.connect(), (a) => `INSERT INTO t (a) VALUES (${a})`];
  await connection.query(`BEGIN; ${insert(1)}`);
  await db.query(insert(2));
  await connection.query(`${insert(3)}; COMMIT; BEGIN; ${insert(9)}; ROLLBACK`);
  await failureOf(db.query(insert(0)));
  await db.query(insert(4));
  expect(await valuesOf(db, 'SELECT id - a FROM t')).toEqual([0, 0, 0, 0]);
});

test('statements outside a transaction lose no update and see no conflict', async () => {
  const db = await openDatabase(TABLES);
  await Promise.all(Array.from({ length: 20 }, () => db.connect().query('UPDATE t SET n = n + 1')));
  expect(await valuesOf(db, 'SELECT n FROM t')).toEqual([20, 20]);
});

test('a small write overtakes a long one, which a stream of small ones does not starve', async () => {
  const db = await openDatabase(TABLES);
  let [isDone, writes] = [false, 0];
  const slow =
    'UPDATE t SET n = n + (SELECT 1000 * count(*) FROM generate_series(1, 3000000) s(i) WHERE i % 3000000 = 0)';
  const long = db
    .connect()
    .query(slow)
    .finally(() => (isDone = true));
  for (; !isDone; writes++) await db.query('UPDATE t SET n = n + 1 WHERE id = 1');
  await long;
  expect(writes).toBeGreaterThan(0);
  expect(await valuesOf(db, 'SELECT n FROM t ORDER BY id')).toEqual([1000 + writes, 1000]);
});

describe('transaction', () => {
  const increment = (tx) => tx.query('UPDATE t SET n = n + 1 WHERE id = 1');

  test('commits when the function returns, and rolls back when it throws', async () => {
    const db = await openDatabase(TABLES);
    const seenOutside = await db.transaction((tx) => increment(tx).then(() => valuesOf(db, 'SELECT sum(n) FROM t')));
    const failure = await failureOf(
      db.transaction((tx) => increment(tx).then(() => Promise.reject('changed my mind'))),
    );
    expect([seenOutside, failure, await valuesOf(db, 'SELECT sum(n) FROM t')]).toEqual([[0], 'changed my mind', [1]]);
  });

  test.each([
    [undefined, ['done', CONFLICT, CONFLICT]],
    [2, ['done', 'done', 'done']],
  ])('with %s retries', async (retries, outcomes) => {
    const db = await openDatabase(TABLES);
    const codes = await Promise.all(outcomes.map(() => codeOf(db.transaction(increment, { retries }))));
    expect(codes.sort()).toEqual(outcomes.sort());
    expect(await valuesOf(db, 'SELECT sum(n) FROM t')).toEqual([codes.filter((code) => code === 'done').length]);
  });

  test('does not nest, and its connection ends with it', async () => {
    const db = await openDatabase();
    await expect(db.transaction((tx) => tx.transaction(() => {}))).rejects.toThrow('inside a transaction');
    const connection = await db.transaction((tx) => tx);
    expect(await codeOf(connection.query('SELECT 1'))).toBe('CLOSED');
  });
});

test('closing a connection rolls back, frees its snapshot, and leaves the database open', async () => {
  const db = await openDatabase(TABLES);
  const connection = db.connect();
  await connection.query('BEGIN; INSERT INTO u VALUES (1)');
  await db.query('DROP TABLE child, t');
  await connection.close();
  expect([await valuesOf(db, 'SELECT count(*) FROM u'), db.usedBytes]).toEqual([[0], 0]);
});

test("the optimizer's settings are a connection's own, and the engine's are shared", async () => {
  const db = await openDatabase();
  await db.connect().query('SET learning = off; SET threads = 1');
  expect(db.settings).toMatchObject({ learning: true, threads: 1 });
});
