import { expect, test, vi } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';
import type { Database, ResourcePoolOptions } from '../index.js';

const MB = 2 ** 20;
const ENDLESS = 'SELECT max(i % 7) FROM generate_series(1, 1000000000000) AS s (i)';
const LONG_STREAM = 'SELECT i FROM generate_series(1, 800000) AS s (i)';
const TABLE = 'CREATE TABLE t AS SELECT i::BIGINT * 1000003 AS k FROM generate_series(1, 40000) AS s (i)';
/** The optimizer expects the condition to drop most rows, and it drops none. */
const underestimated = (n = 0) =>
  `SELECT count(*) FROM (SELECT DISTINCT k + ${n} FROM t WHERE random() BETWEEN 0 AND 1 AND random() <= 1) AS d`;
const IN_POOL = { applicationName: 'app' };

const openWithPool = (small: ResourcePoolOptions, script = '', options = {}) =>
  openDatabase(script, {
    workload: { pools: { small }, groups: { g: 'small' }, applications: { app: 'g' } },
    ...options,
  });

const poolOf = async (db: Database, name = 'small') =>
  (await db.query('SELECT * FROM system.pools WHERE pool = $1', [name])).toObjects()[0];

/** Gives the error that the query will end with, once it waits or runs. */
async function submit(db: Database, sql: string, options: object = IN_POOL) {
  const before = db.workload.queries().length;
  const failure = failureOf(db.query(sql, [], options));
  await vi.waitUntil(() => db.workload.queries().length > before, { interval: 1 });
  return { id: db.workload.queries()[before].id, failure };
}

test('a full pool can be looked into, and its queries cancelled, from within it', async () => {
  const db = await openWithPool({ concurrency: 1 });
  const [running, waiting] = [await submit(db, ENDLESS), await submit(db, 'SELECT 1')];
  const last = db.query('SELECT 2', [], IN_POOL);
  await db.query("SET application_name = 'APP'");
  expect(await rowsOf(db, 'SELECT state, application, workload_group, pool, sql FROM system.queue')).toEqual([
    ['running', 'app', 'g', 'small', ENDLESS],
    ['waiting', 'app', 'g', 'small', 'SELECT 1'],
    ['waiting', 'app', 'g', 'small', 'SELECT 2'],
  ]);
  const tasks = 'SELECT query_id, running_tasks FROM system.tasks JOIN system.workers USING (worker)';
  expect(await rowsOf(db, tasks)).toEqual([[running.id, 1]]);

  expect(await rowsOf(db, 'CANCEL QUERY $1', [BigInt(waiting.id)])).toEqual([[true]]);
  expect((await waiting.failure).code).toBe('CANCELLED');
  expect(db.workload.cancel(running.id)).toBe(true);
  expect((await running.failure).code).toBe('CANCELLED');
  expect((await last).rows()).toEqual([[2]]);
  expect(await rowsOf(db, `CANCEL QUERY ${running.id}`)).toEqual([[false]]);
  expect(db.workload.transitionLog(running.id)?.events.at(-1)?.kind).toBe('cancelled');
});

test('a query has one id in its result, the history and the logs', async () => {
  const db = await openDatabase(TABLE, { partitions: 2 });
  const { queryId } = await db.query('SELECT count(*) FROM t');
  const sql = 'SELECT sql, log FROM system.queries JOIN system.transition_logs USING (query_id) WHERE query_id = $1';
  const [[text, log]] = await rowsOf(db, sql, [queryId]);
  expect([text, JSON.parse(log)]).toEqual(['SELECT count(*) FROM t', db.workload.transitionLog(queryId)]);
});

test('a pool that has taken every thread holds up no other', async () => {
  const db = await openWithPool({}, TABLE, { threads: 1, inlineWork: 0 });
  const endless = await submit(db, ENDLESS);
  expect(await rowsOf(db, 'SELECT count(*) FROM t WHERE k > 0')).toEqual([[40000]]);
  db.workload.cancel(endless.id);
  await endless.failure;
});

test('a long queue of quick queries lets the event loop turn', async () => {
  const db = await openWithPool({ concurrency: 1 });
  const all = Promise.all(Array.from({ length: 20 }, () => db.query('SELECT 1', [], IN_POOL)));
  await new Promise(setImmediate);
  expect(db.workload.queries().length).toBeGreaterThan(15);
  await all;
});

test('a query is refused by a full queue or a long wait, and a signal takes it out of the queue', async () => {
  const db = await openWithPool({ concurrency: 1, queueLength: 1 });
  const [controller, endless] = [new AbortController(), await submit(db, ENDLESS)];
  const waiting = await submit(db, 'SELECT 1', { ...IN_POOL, signal: controller.signal });
  await expect(db.query('SELECT 2', [], IN_POOL)).rejects.toThrow('The queue of resource pool "small" is full');
  controller.abort();
  expect((await waiting.failure).code).toBe('CANCELLED');
  await db.query('ALTER RESOURCE POOL small WITH (queue_timeout = 1)');
  await expect(db.query('SELECT 3', [], IN_POOL)).rejects.toThrow('for its queueTimeout of 1 ms');
  await db.query('ALTER RESOURCE POOL small WITH (queue_timeout = -1)');
  const next = db.query('SELECT 4', [], IN_POOL);
  await db.query('ALTER RESOURCE POOL small WITH (active_statements = 2)');
  expect((await next).rows()).toEqual([[4]]);
  db.workload.cancel(endless.id);
  await endless.failure;
  expect(await poolOf(db)).toMatchObject({ submitted: 5, refused: 2, running: 0, waiting: 0 });
});

test('underestimated queries give way to each other, and their next runs reserve enough', async () => {
  const db = await openWithPool({ memory: '12MB' }, TABLE, { learning: false, tempLimit: 0 });
  const runAll = () => Promise.all([1, 2, 3, 4, 5, 6].map((n) => db.query(underestimated(n), [], IN_POOL)));
  for (const result of await runAll()) expect(result.rows()).toEqual([[40000]]);
  const { requeued, peak_memory: peak } = await poolOf(db);
  expect(requeued).toBeGreaterThan(0);
  expect(peak).toBeLessThanOrEqual(12 * MB);
  await runAll();
  expect(await poolOf(db)).toMatchObject({ requeued, reserved_memory: 0, used_memory: 0 });
});

test('a query larger than its pool runs on disk, or fails by the name of the pool', async () => {
  const db = await openWithPool({ memory: '2MB' }, TABLE);
  expect((await db.query(underestimated(), [], IN_POOL)).rows()).toEqual([[40000]]);
  await db.query('SET temp_limit = 0');
  await expect(db.query(underestimated(), [], IN_POOL)).rejects.toThrow('resource pool "small"');
  expect((await poolOf(db)).peak_memory).toBeLessThanOrEqual(2 * MB);
});

test('with no configuration, large queries queue for memory', async () => {
  const db = await openDatabase(TABLE, { memoryLimit: 14 * MB, tempLimit: 0 });
  const results = await Promise.all(Array.from({ length: 12 }, (_, n) => rowsOf(db, underestimated(n))));
  expect(results.flat(2)).toEqual(Array(12).fill(40000));
  expect((await poolOf(db, 'default_pool')).requeued).toBeGreaterThan(0);
});

test('a stream that waits for its reader lets the pool go on, and can be cancelled', async () => {
  const db = await openWithPool({ concurrency: 1, tasks: 1, memory: '64MB' });
  const [resumed, abandoned] = [db.stream(LONG_STREAM, [], IN_POOL), db.stream(LONG_STREAM, [], IN_POOL)];
  let rows = (await resumed.next()).value.numRows;
  await abandoned.next();
  expect((await db.query('SELECT 1', [], IN_POOL)).rows()).toEqual([[1]]);
  expect(db.workload.queries().map(({ state }) => state)).toEqual(['paused', 'paused']);
  for await (const batch of resumed) rows += batch.numRows;
  expect(rows).toBe(800000);

  db.workload.cancel(db.workload.queries()[0].id);
  await vi.waitUntil(() => db.workload.queries().length === 0, { interval: 1 });
  expect(await poolOf(db)).toMatchObject({ peak_running: 1, used_memory: 0 });
  const readOn = async () => {
    for await (const batch of abandoned) rows += batch.numRows;
  };
  expect((await failureOf(readOn())).code).toBe('CANCELLED');
});

test('a stream keeps only what its batches need, so the memory of its whole result is free for others', async () => {
  const db = await openWithPool({ memory: '16MB' });
  const stream = db.stream(LONG_STREAM, [], IN_POOL);
  await stream.next();
  const [{ estimatedMemory, reservedMemory }] = db.workload.queries();
  expect(reservedMemory).toBeLessThan(estimatedMemory / 2);
  await stream.return();
});

test('a transaction holds no place between its statements', async () => {
  const db = await openWithPool({ concurrency: 1 }, 'CREATE TABLE t (a INTEGER)', IN_POOL);
  const other = db.connect();
  await db.query('BEGIN; INSERT INTO t SELECT * FROM generate_series(1, 1)');
  const beside = other.query('INSERT INTO t SELECT * FROM generate_series(2, 2); SELECT 1');
  await db.query('INSERT INTO t SELECT a + 2 FROM t; COMMIT');
  await beside;
  expect(await rowsOf(db, 'SELECT a FROM t ORDER BY a')).toEqual([[1], [2], [3]]);
  expect((await poolOf(db)).submitted).toBe(5);
});
