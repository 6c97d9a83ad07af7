import { expect, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';

const DEFINITIONS = `
  CREATE RESOURCE POOL heavy WITH (memory_limit = '64MB', active_statements = 2, worker_pool = 'Big');
  CREATE WORKLOAD GROUP analysts USING RESOURCE POOL Heavy;
  CREATE APP WORKLOAD GROUP MAPPING "nightly report" WITH (workload_gpname = analysts)`;
const LIMITS = "SELECT memory_limit, active_statements, worker_pool, submitted FROM system.pools WHERE pool = 'heavy'";

test.each([
  [{ pool: {} }, 'there is no option "workload.pool"; did you mean "pools"?'],
  [{ policy: 'lifo' }, 'workload.policy must be one of fifo, demand, root'],
  [{ pools: [] }, 'workload.pools must be an object'],
  [{ pools: { a: 4 } }, 'workload.pools.a must be an object'],
  [{ pools: { a: { memory: '1 parsec' } } }, 'workload.pools.a.memory must be a size'],
  [{ pools: { a: { memory: 512 } } }, 'workload.pools.a.memory must be a size of at least 1 MB'],
  [{ pools: { a: { concurrency: 0 } } }, 'workload.pools.a.concurrency must be a whole number of at least 1'],
  [{ pools: { a: {}, A: {} } }, 'workload.pools: "A" is named twice'],
  [{ pools: { heavy: {} }, groups: { g: 'haevy' } }, 'workload.groups.g: resource pool "haevy" does not exist; did'],
  [{ groups: { g: { pool: 'p' } } }, 'workload.groups.g: expected the name of a resource pool'],
  [{ applications: { a: 'g' } }, 'workload.applications.a: workload group "g" does not exist'],
])('the option %j is refused at its place', async (workload, message) => {
  await expect(openDatabase('', { workload })).rejects.toThrow(message);
});

test('SQL defines, changes and drops pools, groups and mappings', async () => {
  const db = await openDatabase(DEFINITIONS);
  await db.query('SELECT 1', [], { applicationName: 'Nightly Report' });
  expect(await rowsOf(db, LIMITS)).toEqual([[2 ** 26, 2, 'Big', 1]]);
  await db.query(`CREATE RESOURCE POOL IF NOT EXISTS heavy; ALTER RESOURCE POOL heavy WITH (active_statements = -1);
    ALTER WORKLOAD GROUP analysts USING RESOURCE POOL default_pool; SET application_name = 'nightly report'; SELECT 1`);
  expect(await rowsOf(db, LIMITS)).toEqual([[2 ** 26, null, 'Big', 1]]);
  expect(
    await rowsOf(db, 'SELECT * FROM system.applications JOIN system.workload_groups USING (workload_group)'),
  ).toEqual([['analysts', 'nightly report', 'default_pool']]);
  await db.query(`DROP APP WORKLOAD GROUP MAPPING "nightly report"; DROP WORKLOAD GROUP analysts;
    DROP RESOURCE POOL heavy; DROP RESOURCE POOL IF EXISTS heavy`);
  expect(await rowsOf(db, 'SELECT pool FROM system.pools')).toEqual([['default_pool']]);
});

test.each([
  ['CREATE RESOURCE POOL HEAVY', 'HEAVY', 'already exists'],
  ['CREATE RESOURCE POOL p WITH (mem_percent = 5)', 'mem_percent', 'the options are memory_limit'],
  ['CREATE RESOURCE POOL p WITH (io_limit = lots)', 'io_limit', 'must be a size'],
  ['CREATE RESOURCE POOL p WITH (queue_length)', 'queue_length', 'needs a value'],
  ['ALTER RESOURCE POOL heavy WITH (active_tasks = 1, active_tasks = 2)', 'active_tasks = 2', 'more than once'],
  ['ALTER WORKLOAD GROUP analyst', 'analyst', 'does not exist'],
  ['CREATE WORKLOAD GROUP g USING RESOURCE POOL light', 'light', 'does not exist'],
  ['DROP RESOURCE POOL heavy', 'heavy', 'is used by workload group "analysts"'],
  ['DROP WORKLOAD GROUP analysts', 'analysts', 'is used by application mapping "nightly report"'],
  ['DROP WORKLOAD GROUP default_group', 'default_group', 'cannot be dropped'],
  ["CANCEL QUERY 'all'", "'all'", 'must be a number or a parameter'],
])('%s is refused at its place', async (sql, place, reason) => {
  const error = await failureOf((await openDatabase(DEFINITIONS)).query(sql));
  expect([error.position.offset, error.reason]).toEqual([sql.indexOf(place), expect.stringContaining(reason)]);
});
