import { describe, expect, onTestFinished, test } from 'vitest';
import { end } from '../../tools/cluster/local-cluster.js';
import {
  busyWorkers,
  ENDLESS,
  eventually,
  logOf,
  QUICK,
  QUICK_ROWS,
  recoveriesOf,
  rowsOf,
  SLOW,
  SLOW_ROWS,
  TABLE,
  useCluster,
} from './fixture.js';

const fixture = useCluster();

/** A pool of the test's own, and a database on it. */
async function poolOf(pool, size, cluster = {}) {
  const workers = await fixture.cluster.addWorkers(size, pool, '--slots', '1');
  onTestFinished(() => Promise.all(workers.map((worker) => end(worker))));
  const db = await fixture.open({ pool, ...cluster }, { partitions: 4 });
  await db.query(TABLE);
  /** One that holds an output of the first stage, and runs a task of the second. */
  const busy = async () => {
    const addresses = await busyWorkers(db, 1);
    return workers.find(({ address }) => addresses.includes(address));
  };
  return { db, workers, busy };
}

describe('a running query', () => {
  test('survives the death of its only worker, on one that joins', async () => {
    const { db, workers, busy } = await poolOf('killed', 1);
    const running = db.query(SLOW);
    await end(await busy());
    workers.push(await fixture.cluster.addWorker('killed'));
    const result = await running;
    expect(result.rows()).toEqual(SLOW_ROWS);
    expect(recoveriesOf(db, result).reruns).toBeGreaterThanOrEqual(4);
    await fixture.expectNothingLeft('killed');
  });

  test('goes on without a frozen worker, which is taken back when it thaws', async () => {
    const { db, busy } = await poolOf('frozen', 2);
    const running = db.query(SLOW);
    const worker = await busy();
    worker.kill('SIGSTOP');
    expect((await running).rows()).toEqual(SLOW_ROWS);
    worker.kill('SIGCONT');
    const members = "SELECT count(*)::INTEGER FROM system.workers WHERE worker_pool = 'frozen'";
    await eventually(async () => expect(await rowsOf(db, members)).toEqual([[2]]));
    await fixture.expectNothingLeft('frozen');
  });

  test('repeats nothing for a worker that drains', async () => {
    const { db, busy } = await poolOf('drained', 2);
    const running = db.query(SLOW);
    const exitCode = end(await busy(), 'SIGTERM');
    const result = await running;
    expect([result.rows(), recoveriesOf(db, result), await exitCode]).toEqual([
      SLOW_ROWS,
      { retries: 0, reruns: 0 },
      0,
    ]);
    expect(await rowsOf(db, QUICK)).toEqual(QUICK_ROWS);
  });

  test('survives a restart of Temporal, even one that forgets it', async () => {
    const { db, busy } = await poolOf('restarted', 1);
    for (const database of ['temporal.db', 'blank.db']) {
      const running = db.query(SLOW);
      await busy();
      await fixture.cluster.killTemporal();
      await fixture.cluster.startTemporal(database);
      const result = await running;
      expect(result.rows()).toEqual(SLOW_ROWS);
      expect(logOf(db, result).events.map(({ kind }) => kind)).not.toContain('worker-lost');
    }
    await fixture.expectNothingLeft('restarted');
  });

  test('fails when Temporal or its workers stay away', async () => {
    const { db, busy } = await poolOf('deserted', 1, { timeoutMs: 1000 });
    const errorOf = (sql) => db.query(sql).catch((error) => error);
    const withoutWorkers = errorOf(ENDLESS);
    await end(await busy());
    expect(await withoutWorkers).toMatchObject({
      code: 'UNAVAILABLE',
      message: expect.stringContaining('has no workers'),
    });
    await fixture.cluster.killTemporal();
    await eventually(async () => expect((await errorOf(QUICK)).message).toContain('cannot be reached'));
    await db.close();
  });
});
