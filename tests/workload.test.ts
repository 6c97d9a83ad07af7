import { Database } from '@planisphere/database';
import { expect, test } from 'vitest';
import { runCrowd, tablesOf, workloadOf } from '../tools/benchmarks/mixed-queries.js';

test('200 mixed queries all finish within a small pool, and hold up no query of another', async (context) => {
  const db = await Database.open({ threads: 2, workload: workloadOf('4MB', 6) });
  context.onTestFinished(() => db.close());
  await db.query(tablesOf(4000));
  const { right, shorts, pools } = await runCrowd(db, 200);
  expect(right).toBe(200);
  expect(pools.crowd).toMatchObject({ submitted: 200, running: 0, waiting: 0, reserved_memory: 0, used_memory: 0 });
  expect(pools.crowd.peak_memory).toBeLessThanOrEqual(pools.crowd.memory_limit);
  expect(pools.crowd.peak_running).toBeLessThanOrEqual(6);
  expect(pools.crowd.queued).toBeGreaterThan(150);
  expect(pools.desk.queued).toBe(0);
  expect(shorts[0].unfinished).toBeGreaterThan(50);
});
