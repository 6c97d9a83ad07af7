// The tests of task hosts that take too long for `npm test`. They need no server.
import { cellFilesOf, filesIn, GROUPED, midway, NUMBERS, openRig, SECRET } from '../workers/hosts.js';
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { loadTables, tpchQuery } from '@planisphere/tpch';
import { expect, test, vi } from 'vitest';
import { folderWith } from '../files/scratch.js';

test('TPC-H queries of every shape, on three hosts', async () => {
  const scaleFactor = 0.002;
  const rig = await openRig();
  await loadTables(rig.db, { scaleFactor });
  const rounded = ({ rows }) =>
    rows.map((row) => row.map((value) => (typeof value === 'number' ? value.toPrecision(10) : value)));
  for (const number of [1, 2, 11, 13, 15, 21, 22]) {
    const plan = await rig.db.explain(tpchQuery(number, { scaleFactor }).sql);
    const results = [];
    for (rig.isEmbedded of [true, false]) results.push(rounded({ rows: (await rig.db.run(plan)).rows() }));
    expect(results[1], `Q${number}`).toEqual(results[0]);
  }
  expect(new Set(rig.outcomes.map(({ output }) => output.address)).size).toBe(3);
  expect(filesIn(rig.tempFolder)).toEqual([]);
});

test('a deep expression', async () => {
  const rig = await openRig(NUMBERS);
  await rig.expectAgreement(`SELECT sum(id${' + k'.repeat(600)}) FROM t WHERE id < 9`);
});

test('a table larger than a host is streamed', async () => {
  const memoryLimit = 2 ** 22;
  const rig = await openRig(
    `CREATE TABLE wide AS SELECT n, repeat('x', 1000) || n AS s FROM generate_series(1, 6000) AS n; DELETE FROM wide WHERE n % 100 = 0`,
    { hosts: [{ memoryLimit }], partitions: 1, cellRows: 200 },
  );
  await rig.expectAgreement('SELECT sum(n), sum(length(s)) FROM wide');
});

test("a durable database's cells are read where they lie, and only its delta is written", async () => {
  const rig = await openRig(NUMBERS, { path: folderWith(), cellRows: 250 });
  await rig.db.query("INSERT INTO t VALUES (0, 8, 'new'); DELETE FROM t WHERE id = 500");
  expect(await rig.expectAgreement(GROUPED)).toHaveLength(8);
  expect(cellFilesOf(rig).length).toBeLessThanOrEqual(3);
});

test('tasks that fit only one at a time all succeed, and one that never fits is an error', async () => {
  const rig = await openRig('', { hosts: [{ memoryLimit: 2 ** 24 }], partitions: 1 });
  const distinct = (count) => `SELECT count(DISTINCT n::BIGINT * 1000003) FROM generate_series(1, ${count}) AS n`;
  const results = await Promise.all([1, 2, 3, 4].map(() => rig.db.query(distinct(150_000))));
  expect(results.map((result) => result.rows())).toEqual(Array(4).fill([[150_000]]));
  await expect(rig.db.query(distinct(5_000_000))).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  expect(rig.outcomes.at(-1).kind).toBe('error');
});

test('an output past the tempLimit is refused', async () => {
  const rig = await openRig(NUMBERS, { hosts: [{ tempLimit: 1000 }] });
  await expect(rig.db.query('SELECT * FROM t')).rejects.toMatchObject({ code: 'LIMIT_EXCEEDED' });
});

test.each(['signal', 'drop'])('a running task ends at a %s, while timers go on', async (cause) => {
  const rig = await openRig(NUMBERS);
  const controller = new AbortController();
  rig.beforeTask = async (message, host) => {
    setTimeout(() => (cause === 'drop' ? host.drop(message.query.id) : controller.abort()), 100);
    return message;
  };
  const endless =
    'SELECT count(*) FROM generate_series(1, 2000000000) AS a, generate_series(1, 1000) AS b WHERE a % b = 7';
  await expect(rig.db.query(endless, [], { signal: controller.signal })).rejects.toMatchObject({ code: 'CANCELLED' });
  expect(rig.outcomes.at(-1)).toEqual({ kind: 'cancelled' });
  expect(readdirSync(rig.tempFolder)).toEqual([]);
});

test.each([
  ['is withdrawn', {}, ({ location }) => rmSync(location)],
  ["has outlived its front end's lease", { expiryMs: 200 }, () => {}],
])('a host drops by itself a query that %s', async (_, options, end) => {
  const rig = await openRig(NUMBERS, { hosts: [{ watchMs: 20, ...options }] });
  midway(rig, async ({ query }) => {
    end(query);
    await vi.waitFor(() => expect(readdirSync(rig.tempFolder)).toEqual([]), 60_000);
    throw new Error('dropped');
  });
  await expect(rig.db.query(GROUPED)).rejects.toThrow('dropped');
});

test('a host with another secret, or a plan that was changed in the store, runs nothing', async () => {
  const rig = await openRig(NUMBERS, { hosts: [{ secret: `not ${SECRET}` }] });
  await expect(rig.db.query(GROUPED)).rejects.toMatchObject({ code: 'NOT_ALLOWED' });
  await rig.removeHost(rig.hosts[0]);
  await rig.addHost();
  rig.beforeTask = async (message) => {
    const { location } = message.query;
    writeFileSync(location, readFileSync(location, 'latin1').replace('min', 'max'), 'latin1');
    return message;
  };
  await expect(rig.db.query(GROUPED)).rejects.toThrow(/is not as it was written/);
});

test('no part of a plan runs as code', async () => {
  const rig = await openRig(NUMBERS, { partitions: 1 });
  const plan = await rig.db.explain(
    `SELECT k, sum(id * 2.5) FROM t WHERE id + k > 5 AND s LIKE 'te%' GROUP BY k LIMIT 3`,
  );
  const leavesOf = (part) =>
    Object.entries(part).flatMap(([key, value]) =>
      value && typeof value === 'object' ? leavesOf(value) : [[part, key]],
    );
  const changed = JSON.parse(JSON.stringify(plan));
  const execute = rig.execute.bind(rig);
  rig.execute = (query) => execute({ ...query, tasks: { plan: changed } });
  for (const [part, key] of leavesOf(changed.root)) {
    const usual = part[key];
    part[key] = '(globalThis.ranAsCode = 1)';
    await rig.db.run(plan).catch(() => {});
    part[key] = usual;
  }
  expect(globalThis.ranAsCode).toBeUndefined();
  expect(rig.outcomes.filter(({ message }) => /a part of the plan is not valid/.test(message)).length).toBeGreaterThan(
    20,
  );
});
