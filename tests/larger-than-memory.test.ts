import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Runtime } from '@planisphere/runtime';
import fc from 'fast-check';
import { describe, expect, test, vi } from 'vitest';
import { folderWith, open, rowsOf } from './files/scratch.js';

const MB = 2 ** 20;
const ROWS = 150_000;
// Every name occurs once, and the names are not in the order of the numbers.
const PEOPLE = `CREATE VIEW people AS
  SELECT n, n % 1000 AS town, 'person number ' || (n * 7919 % ${ROWS} + 1000000) AS name FROM numbers`;

async function openSmall(options = {}) {
  const tempFolder = folderWith();
  const db = await open({ memoryLimit: 8 * MB, cellRows: 2048, sampleRows: 1000, tempFolder, ...options });
  await db.query(`CREATE TABLE numbers AS SELECT n FROM generate_series(0, ${ROWS - 1}) n; ${PEOPLE}`);
  return { db, tempFolder, leftovers: () => readdirSync(tempFolder) };
}

const GROUPING = 'SELECT count(*), max(c) FROM (SELECT name, count(*) AS c FROM people GROUP BY name) AS g';

describe('a query that does not fit runs on disk', () => {
  test('for its groups, joins and sorts', async () => {
    const partitions = 3;
    const { db, leftovers } = await openSmall({ partitions, memoryLimit: 5 * MB });
    const used = db.usedBytes;
    for (const [sql, rows] of [
      [GROUPING, [[ROWS, 1]]],
      ['SELECT count(DISTINCT name), count(DISTINCT town), max(n) FROM people', [[ROWS, 1000, ROWS - 1]]],
      ['SELECT count(*) FROM people a JOIN people b USING (name) WHERE a.n <= b.n', [[ROWS]]],
      ['SELECT name FROM people ORDER BY name DESC LIMIT 1 OFFSET 149990', [['person number 1000009']]],
    ] as const) {
      const result = await db.query(sql);
      expect(result.toText(), sql).toEqual(rows.map((row) => row.map(String)));
      expect(result.plan.partitions, sql).toBeGreaterThan(partitions);
    }
    expect([db.usedBytes, leftovers()]).toEqual([used, []]);
  });

  test('for the first rows by a key on which many tie, and for a result much smaller than its sort keys', async () => {
    const { db } = await openSmall({ memoryLimit: 5 * MB });
    const first = await rowsOf(db, 'SELECT name FROM people ORDER BY n % 2, name || name DESC LIMIT 2 OFFSET 1');
    expect(first).toEqual([['person number 1149996'], ['person number 1149994']]);
    const towns = await db.query('SELECT town FROM people ORDER BY name || name');
    expect([towns.rowCount, towns.toText()[0]]).toEqual([ROWS, ['0']]);
  });

  test('for the arms of a union, and for wide rows that one task makes', async () => {
    const { db } = await openSmall();
    const wide = (first) =>
      `SELECT repeat('wide', 100) || n AS body FROM generate_series(${first}, ${first + 19_999}) n`;
    const sql = `SELECT count(DISTINCT body) AS c FROM (${wide(1)} UNION ALL ${wide(10_001)}) AS arms`;
    expect((await db.query(sql)).toText()).toEqual([['30000']]);
  });

  test('and a sort streams its rows in order', async () => {
    const { db, leftovers } = await openSmall();
    let next = 1_000_000;
    let misplaced = 0;
    for await (const batch of db.stream('SELECT name, n FROM people ORDER BY name')) {
      for (const name of batch.getChildAt(0)) misplaced += Number(name !== `person number ${next++}`);
    }
    expect([misplaced, next, leftovers()]).toEqual([0, 1_000_000 + ROWS, []]);
  });
});

test('a durable table takes more rows than fit, whether or not they were expected', async () => {
  const { db } = await openSmall({ path: join(folderWith(), 'db'), memoryLimit: 12 * MB });
  await db.query(`
    CREATE TABLE long (id INTEGER GENERATED ALWAYS AS IDENTITY PRIMARY KEY, body TEXT);
    INSERT INTO long (body) SELECT repeat(name, 5) FROM people;
    INSERT INTO long (body) SELECT repeat(name, 25) FROM people WHERE n < 30000`);
  const total = await db.query('SELECT count(*), max(id), sum(length(body)) FROM long');
  expect(total.toText()).toEqual([[ROWS + 30_000, ROWS + 30_000, 21 * (5 * ROWS + 25 * 30_000)].map(String)]);
});

test('a sort on disk agrees with one in memory', async () => {
  const [memory, disk] = [
    await open(),
    await open({ diskPartitions: 3, memoryLimit: 2 * MB, cellRows: 512, sampleRows: 0 }),
  ];
  const table = `CREATE TABLE t AS SELECT n, nullif(n * 37 % 11, 3) AS few, nullif('t' || n * 7919 % 997, 't5') AS word,
    CASE WHEN n % 50 > 0 THEN sin(n) WHEN n % 100 = 0 THEN 'NaN'::float8 END AS wave FROM generate_series(1, 30000) n`;
  await Promise.all([memory.query(table), disk.query(table)]);
  const key = fc.tuple(
    fc.constantFrom('few', 'word', 'wave'),
    fc.constantFrom('ASC', 'DESC'),
    fc.constantFrom('NULLS FIRST', 'NULLS LAST'),
  );
  const slice = fc.constantFrom('', 'OFFSET 1234', 'LIMIT 20000 OFFSET 1999', 'LIMIT 7 OFFSET 2');
  await fc.assert(
    fc.asyncProperty(fc.array(key, { minLength: 1, maxLength: 2 }), slice, async (keys, slice) => {
      const sql = `SELECT n FROM t ORDER BY ${keys.map((key) => key.join(' '))}, n ${slice}`;
      expect((await rowsOf(disk, sql)).join()).toBe((await rowsOf(memory, sql)).join());
    }),
    { seed: 1, numRuns: 5 },
  );
});

test('what stops a query on disk is named, and its files go', async () => {
  const { db, tempFolder, leftovers } = await openSmall();
  await expect(db.query('SELECT name, name || name FROM people')).rejects.toThrow(/result is larger than .* 8 MB/);
  await db.query(`SET temp_limit = '1MB'`);
  await expect(db.query(GROUPING)).rejects.toThrow(`need more than the tempLimit of 1 MB in ${tempFolder}`);
  await db.query('SET temp_limit = 0');
  await expect(db.query(GROUPING)).rejects.toMatchObject({ code: 'OUT_OF_MEMORY' });
  await db.query('RESET temp_limit; SET disk_partitions = 4');
  await expect(db.query('SELECT town, sum(1 / (n - 140000)) FROM people GROUP BY town')).rejects.toMatchObject({
    code: 'DIVISION_BY_ZERO',
  });
  for await (const batch of db.stream('SELECT n FROM numbers')) if (batch.numRows > 0) break;
  expect(leftovers()).toEqual([]);
});

test('a task that cannot be divided is tried once, and the error says that the disk did not help', async () => {
  const db = await open({ memoryLimit: 4 * MB, diskPartitions: 256, tempFolder: folderWith() });
  const tries = vi.spyOn(Runtime.prototype, 'runOnDisk');
  await expect(db.query(`SELECT string_agg('row ' || n, ',') FROM generate_series(1, 1000000) n`)).rejects.toThrow(
    /^Out of memory: .* on disk, as 256 partitions/,
  );
  expect(tries).toHaveBeenCalledOnce();
  tries.mockRestore();
});

test('a tempFolder that cannot be made is named', async () => {
  const tempFolder = join(folderWith({ file: '' }), 'file', 'below');
  const db = await open({ tempFolder, diskPartitions: 2 });
  await expect(db.query('SELECT 1')).rejects.toThrow(`tempFolder ${tempFolder}`);
});

test('EXPLAIN (TASKS) shows the templates, and what each reads', async () => {
  const db = await open({ partitions: 4 });
  await db.query('CREATE TABLE t (id INTEGER, k INTEGER) DISTRIBUTED BY (id)');
  await db.query('INSERT INTO t SELECT n, n / 2 FROM generate_series(1, 300000) n');
  const sql = 'SELECT k FROM t GROUP BY k HAVING count(*) = 1';
  const lines = (await rowsOf(db, `EXPLAIN (TASKS) ${sql}`)).flat();
  expect(lines.filter((line) => /^\S/.test(line))).toEqual([
    expect.stringMatching(/^Template 0: 4 tasks; .* writes 4 cells, by the hash of \(k\)$/),
    expect.stringMatching(/^Template 1: 4 tasks; .* writes 1 cell, for the one reader$/),
    expect.stringMatching(/^Template 2: 1 task, .* writes the result$/),
    '9 tasks from 3 templates',
  ]);
  expect(lines.join('\n')).toMatch(/Hash on k .* <- template 0\n/);
  const [[json]] = await rowsOf(db, `EXPLAIN (TASKS, FORMAT json) ${sql}`);
  expect(JSON.parse(json).templates.map(({ tasks, inputs }) => [tasks, inputs])).toEqual([
    [4, []],
    [4, [{ template: 0, from: 'all' }]],
    [1, [{ template: 1, from: 'all' }]],
  ]);
});
