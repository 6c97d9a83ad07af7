import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { replay } from '@planisphere/distributed';
import { Database } from 'planisphere';
import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import {
  busyWorkers,
  ENDLESS,
  eventually,
  logOf,
  QUICK,
  QUICK_ROWS,
  recoveriesOf,
  rowsOf,
  TABLE,
  useCluster,
} from './fixture.js';

const fixture = useCluster({
  // So that a small query continues as new.
  'limit.historyCount.suggestContinueAsNew': 60,
  // As on a production server. The development server has one.
  'matching.numTaskqueueReadPartitions': 4,
  'matching.numTaskqueueWritePartitions': 4,
});
const pool = 'main';
let workers;

beforeAll(async () => {
  [workers] = await Promise.all([fixture.cluster.addWorkers(2, pool), fixture.cluster.addWorker('other')]);
});

async function loaded(cluster = {}, options = {}) {
  const db = await fixture.open({ pool, ...cluster }, options);
  await db.query(TABLE);
  return db;
}

function workersOf(db, result) {
  const names = logOf(db, result).transitions.flatMap(({ worker }) => worker?.split('#')[0] ?? []);
  return [...new Set(names)].sort();
}

describe('a query on a cluster', () => {
  test('runs on every worker, with a partition for each, and leaves a log that replays', async () => {
    const logs = join(fixture.cluster.folder, 'logs');
    const db = await loaded({ logs });
    const result = await db.query(QUICK);
    expect([result.rows(), db.settings.partitions]).toEqual([QUICK_ROWS, 2]);
    expect(workersOf(db, result)).toEqual(workers.map(({ address }) => address).sort());
    const saved = readdirSync(logs).map((name) => JSON.parse(readFileSync(join(logs, name), 'utf8')));
    expect(saved).toEqual([logOf(db, result)]);
    expect(replay(saved[0]).log).toEqual(saved[0]);
    await fixture.expectNothingLeft(pool);
    expect((await fixture.workflows(pool)).map(({ status }) => status.name)).toEqual(['COMPLETED']);
  });

  test('stays in the front end if it reads no table', async () => {
    const db = await fixture.open({ pool: 'empty' });
    expect(await rowsOf(db, 'SELECT sum(n)::INTEGER FROM generate_series(1, 4) n')).toEqual([[10]]);
    expect(await rowsOf(db, 'SELECT worker FROM system.workers')).toEqual([['embedded']]);
  });

  test('gives its actual rows to EXPLAIN ANALYZE and the plan store', async () => {
    const db = await loaded({}, { sampleRows: 0 });
    const sql = 'SELECT n FROM t WHERE (n * n) % 100 = k + 20';
    const estimate = async () => (await db.explain(sql)).root.estimatedRows;
    expect(await estimate()).not.toBe(720);
    expect([(await db.query(sql)).rowCount, await estimate()]).toEqual([720, 720]);
    const { profile, plan } = await db.query(`EXPLAIN ANALYZE ${sql}`);
    expect(profile.nodes.get(plan.root).rows).toBe(720);
    expect((await rowsOf(db, `EXPLAIN (CODE) ${sql}`)).join('\n')).toContain('function');
  });

  test('sees writes, files and its own transaction as an embedded one does', async () => {
    const file = join(fixture.cluster.folder, 'names.csv');
    writeFileSync(file, 'k,name\n1,one\n2,two\n');
    const embedded = await Database.open({ threads: 1 });
    onTestFinished(() => embedded.close());
    await embedded.query(TABLE);
    const db = await loaded();
    for (const sql of [
      'DELETE FROM t WHERE n % 3 = 0',
      'UPDATE t SET k = 2 WHERE n IN (SELECT n + 1 FROM t WHERE k = 5)',
      `CREATE TABLE named AS SELECT n, name FROM t JOIN '${file}' USING (k)`,
      "BEGIN; INSERT INTO named VALUES (0, 'none'); SELECT name, count(*), sum(n) FROM named GROUP BY name ORDER BY name",
      'ROLLBACK; SELECT name, count(*) FROM named GROUP BY name ORDER BY name',
    ]) {
      const [actual, expected] = await Promise.all([db.query(sql), embedded.query(sql)]);
      expect([actual.rowCount, actual.rows()], sql).toEqual([expected.rowCount, expected.rows()]);
    }
  });

  test('streams, and holds nothing on the workers for a slow reader', async () => {
    const db = await loaded();
    const sql = 'SELECT a.n FROM t a, t b WHERE b.n <= 40';
    let rows = 0;
    for await (const { numRows } of db.stream(sql)) rows += numRows;
    expect(rows).toBe(240_000);
    const unread = db.stream(sql);
    await unread.next();
    await fixture.expectNothingLeft(pool);
    await unread.return();
  });

  test('is planned again for more partitions if a task does not fit its worker', async () => {
    await fixture.cluster.addWorker('small', '--memory-limit', '16MB', '--slots', '1');
    const db = await loaded({ pool: 'small' }, { partitions: 1 });
    const pairs = 'SELECT a.n::BIGINT * 1000003 + b.n AS pair FROM t a, t b WHERE b.n <= 200';
    const result = await db.query(`SELECT count(*)::INTEGER FROM (${pairs} GROUP BY pair) AS pairs`);
    expect(result.rows()).toEqual([[1_200_000]]);
    expect(result.plan.partitions).toBeGreaterThan(1);
    await fixture.expectNothingLeft('small');
  });

  test('streams a result that is larger than the front end may hold, and does not collect it', async () => {
    const db = await loaded({}, { memoryLimit: 2 ** 23 });
    const sql = "SELECT repeat('x', 2000) || n FROM t";
    await expect(db.query(sql)).rejects.toMatchObject({
      code: 'OUT_OF_MEMORY',
      message: expect.stringContaining('db.stream'),
    });
    let rows = 0;
    for await (const { numRows } of db.stream(sql)) rows += numRows;
    expect(rows).toBe(6000);
  });

  test('meets its own error once', async () => {
    const db = await loaded();
    await expect(db.query('SELECT sum(1 / (n - 77)) FROM t')).rejects.toMatchObject({ code: 'DIVISION_BY_ZERO' });
    expect(await rowsOf(db, 'SELECT max(retries) FROM system.transition_logs')).toEqual([[0]]);
    await fixture.expectNothingLeft(pool);
  });

  test.each([
    ['its signal', ({ controller }) => controller.abort()],
    ['its id', ({ db }) => db.workload.cancel(db.workload.queries()[0].id)],
    [
      'Temporal',
      async () => {
        const running = async () => (await fixture.workflows(pool)).find(({ status }) => status.name === 'RUNNING');
        const workflowId = await eventually(async () => (await running()).workflowId);
        await (await fixture.temporal()).getHandle(workflowId).cancel();
      },
    ],
  ])('is cancelled through %s', async (_, cancel) => {
    const [db, controller] = [await loaded(), new AbortController()];
    const error = db.query(ENDLESS, [], { signal: controller.signal }).catch((error) => error);
    await busyWorkers(db, 2);
    await cancel({ db, controller });
    expect(await error).toMatchObject({ code: 'CANCELLED' });
    await fixture.expectNothingLeft(pool);
    expect(await rowsOf(db, QUICK)).toEqual(QUICK_ROWS);
  });

  test('continues as new when its history is long', async () => {
    const db = await loaded({ pool: 'other' }, { partitions: 24 });
    const result = await db.query(QUICK);
    expect([result.rows(), recoveriesOf(db, result)]).toEqual([QUICK_ROWS, { retries: 0, reruns: 0 }]);
    expect((await fixture.workflows('other')).map(({ status }) => status.name)).toContain('CONTINUED_AS_NEW');
  });

  test('shares its pool with the queries of other front ends', async () => {
    const databases = await Promise.all([loaded(), loaded()]);
    const results = await Promise.all(databases.flatMap((db) => Array.from({ length: 4 }, () => rowsOf(db, QUICK))));
    expect(results).toEqual(Array(8).fill(QUICK_ROWS));
  });

  test('goes to the workers that its resource pool names', async () => {
    const workload = { pools: { etl: { workerPool: 'other' } }, groups: { etl: 'etl' }, applications: { etl: 'etl' } };
    const db = await loaded({}, { workload });
    const result = await db.connect({ applicationName: 'etl' }).query(QUICK);
    const others = await rowsOf(
      db,
      "SELECT split_part(worker, '#', 1) FROM system.workers WHERE worker_pool = 'other'",
    );
    expect([result.rows(), workersOf(db, result)]).toEqual([QUICK_ROWS, others.flat()]);
  });
});
