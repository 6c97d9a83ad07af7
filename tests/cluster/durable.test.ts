import { spawn } from 'node:child_process';
import { join } from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { CLI, end } from '../../tools/cluster/local-cluster.js';
import { ENDLESS, eventually, filesIn, QUICK, QUICK_ROWS, rowsOf, TABLE, useCluster } from './fixture.js';

const fixture = useCluster();
const pool = 'main';

beforeAll(() => fixture.cluster.addWorkers(2, pool));

test.each([
  ['a folder', undefined],
  ['S3', `s3://${process.env.S3_TEST_BUCKET}/cells`],
])('workers read cells, delta and deletions from %s', async (name, cellStore) => {
  const options = { path: join(fixture.cluster.folder, name), cellStore, cellRows: 1000 };
  const first = await fixture.open({ pool, store: undefined }, options);
  await first.query(`${TABLE}; DELETE FROM t WHERE k = 0 AND n > 100; INSERT INTO t VALUES (0, 1)`);
  await first.close();
  const db = await fixture.open({ pool, store: undefined }, options);
  expect(await rowsOf(db, QUICK)).toEqual([
    [0, 10],
    [1, 601],
  ]);
});

test('a second front end takes over, and nothing is left of the first', async () => {
  const { cluster } = fixture;
  const path = join(cluster.folder, 'taken over');
  const flags = ['--db', path, '--cluster', cluster.address, '--pool', pool, '--store', cluster.options.store];
  const args = [CLI, 'sql', ...flags, '-c', TABLE, '-c', ENDLESS];
  const first = cluster.adopt(spawn(process.execPath, args, { env: cluster.environment, stdio: 'ignore' }));
  await eventually(async () => {
    expect((await fixture.workflows(pool)).map(({ status }) => status.name)).toContain('RUNNING');
    expect(filesIn(cluster.outputs)).not.toEqual([]);
  });
  await end(first);

  const second = await fixture.open({ pool }, { path });
  expect(await rowsOf(second, QUICK)).toEqual(QUICK_ROWS);
  expect((await second.query('DELETE FROM t WHERE k = 3')).rowCount).toBe(600);
  await fixture.expectNothingLeft(pool);
  await second.close();
  expect(filesIn(cluster.options.store)).toEqual([]);
});
