import { planSpace } from '@planisphere/cascades';
import { describe, expect, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../test/open-database.js';
import { runJob } from './index.js';

const TABLE = "CREATE TABLE t (a INTEGER PRIMARY KEY, b TEXT); INSERT INTO t VALUES (1, 'x'), (2, 'y'), (3, NULL)";
const RUNAWAY =
  'SELECT count(*) FROM generate_series(1, 1000000) a(a), generate_series(1, 1000000) b(b) WHERE (a + b) % 7 = 3';
const countOf = async (db) => (await rowsOf(db, 'SELECT count(*) FROM t'))[0][0];
const job = (name) => ({ module: new URL('../test/producers.js', import.meta.url), export: name });

describe('query', () => {
  test.each([
    ['SELECT * FROM t WHERE a > 1', 'SELECT', 2],
    ['INSERT INTO t SELECT a + 3, b FROM t', 'INSERT', 3],
    ['UPDATE t SET a = a + 1 WHERE b IS NOT DISTINCT FROM b', 'UPDATE', 3],
    ['DELETE FROM t WHERE b IS NULL', 'DELETE', 1],
    ['CREATE TABLE u AS SELECT * FROM t', 'CREATE TABLE', 3],
    ['TRUNCATE t; SELECT * FROM t', 'SELECT', 0],
    ['CREATE VIEW v AS SELECT 1; DROP VIEW v', 'DROP VIEW', 0],
    ['ANALYZE', 'ANALYZE', 0],
    ['DESCRIBE t', 'DESCRIBE', 2],
    ['SHOW TABLES', 'SHOW', 1],
    ['-- nothing', '', 0],
  ])('%s', async (sql, command, rowCount) => {
    expect(await (await openDatabase(TABLE)).query(sql)).toMatchObject({ command, rowCount });
  });

  test('parameters reach every statement of a script', async () => {
    const db = await openDatabase(TABLE);
    expect(await rowsOf(db, 'INSERT INTO t VALUES ($1, $2); SELECT b FROM t WHERE a = $1', [7, "');--"])).toEqual([
      ["');--"],
    ]);
  });

  test('a script stops at its first error, which is placed in the whole script', async () => {
    const db = await openDatabase(TABLE);
    const error = await failureOf(db.query('DELETE FROM t WHERE a = 1;\nSELECT c FROM t; DELETE FROM t'));
    expect(error).toMatchObject({ code: 'UNKNOWN_COLUMN', position: { line: 2, column: 8 } });
    expect(error.message).toContain('  SELECT c FROM t; DELETE FROM t\n         ^');
    expect(await countOf(db)).toBe(2);
  });

  test.each([
    [[1], 'must be a string'],
    [['SELECT 1', { signal: 1 }], 'must be an array'],
    [['SELECT 1', [], { signl: 1 }], 'did you mean "signal"'],
  ])('the arguments %j are refused', async (call, message) => {
    await expect((await openDatabase()).query(...call)).rejects.toThrow(message);
  });

  test.each([
    ['CREATE UNIQUE INDEX i ON t (b)', 'duplicate key (b)=(x)'],
    ['ALTER TABLE t ADD CHECK (a < 3)', 'a row with (a)=(3)'],
    ['ALTER TABLE t ADD FOREIGN KEY (a) REFERENCES u', 'key (a)=(1) is not in table "u"'],
    ['ALTER TABLE n ADD PRIMARY KEY (a)', 'NULL in column "a"'],
  ])('stored rows are checked by %s', async (sql, message) => {
    const db = await openDatabase(
      `${TABLE}; INSERT INTO t VALUES (4, 'x'); CREATE TABLE u (a INTEGER PRIMARY KEY); CREATE TABLE n AS SELECT NULL::INTEGER AS a`,
    );
    await expect(db.query(sql)).rejects.toThrow(message);
    await db.query(`DELETE FROM t; DELETE FROM n; ${sql}`);
  });
});

describe('calls that overlap', () => {
  test.each([1, 3])('lose no update and see no part of one, on %i partitions', async (partitions) => {
    const db = await openDatabase('CREATE TABLE t AS SELECT i, 0 AS n FROM generate_series(1, 100) s(i)', {
      partitions,
      cellRows: 16,
      inlineWork: 0,
    });
    const writes = Array.from({ length: 20 }, () => db.query('UPDATE t SET n = n + 1'));
    const reads = writes.map((write) => write.then(() => rowsOf(db, 'SELECT count(*), max(n) - min(n) FROM t')));
    expect(await Promise.all(reads)).toEqual(reads.map(() => [[100, 0]]));
    expect(await rowsOf(db, 'SELECT DISTINCT n FROM t')).toEqual([[20]]);
    await db.query('DROP TABLE t');
    expect(db.usedBytes).toBe(0);
  });

  test('timers fire during a long run of quick statements', async () => {
    const db = await openDatabase();
    const signal = AbortSignal.timeout(1);
    await expect(db.query('SELECT 1;'.repeat(20_000), [], { signal })).rejects.toMatchObject({ code: 'CANCELLED' });
  });

  test('close waits for them, and refuses later ones', async () => {
    const db = await openDatabase(TABLE, { inlineWork: 0 });
    const [running, closed] = [countOf(db), db.close()];
    await expect(db.query('SELECT 1')).rejects.toMatchObject({ code: 'CLOSED' });
    expect(await Promise.all([running, closed])).toEqual([3, undefined]);
  });
});

describe('a statement that is stopped changes nothing and frees its memory', () => {
  test.each([
    ['CANCELLED', `INSERT INTO t (a) ${RUNAWAY}`, 100],
    [
      'CANCELLED',
      "UPDATE t SET b = (SELECT max(md5(repeat('x', 10000000 + i))) FROM generate_series(1, 10000) s(i))",
      100,
    ],
    ['OUT_OF_MEMORY', "INSERT INTO t SELECT i, repeat('x', 1000) || i FROM generate_series(4, 10000000) s(i)"],
    ['OUT_OF_MEMORY', 'SELECT median(i) FROM generate_series(1, 1000000000) s(i)'],
    ['DIVISION_BY_ZERO', 'CREATE TABLE u AS SELECT 1 / (i - 200000) FROM generate_series(1, 300000) s(i)'],
    ['CONSTRAINT_VIOLATION', 'INSERT INTO t (a) SELECT 300000 - i FROM generate_series(1, 300000) s(i)'],
  ])('%s', async (code, sql, timeout) => {
    const db = await openDatabase(TABLE, { memoryLimit: 64 * 2 ** 20 });
    const before = db.usedBytes;
    await expect(db.query(sql, [], { signal: timeout && AbortSignal.timeout(timeout) })).rejects.toMatchObject({
      code,
    });
    expect([await countOf(db), db.catalog.tables().length, db.usedBytes]).toEqual([3, 1, before]);
  });
});

test('the last few of many ascending rows take little memory', async () => {
  const db = await openDatabase('', { memoryLimit: 16 * 2 ** 20 });
  const sql = 'SELECT i FROM generate_series(1, 10000000) s(i) ORDER BY i DESC LIMIT 2';
  expect(await rowsOf(db, sql)).toEqual([[10_000_000], [9_999_999]]);
});

test('ROLLBACK undoes rows and schema, and COMMIT keeps them', async () => {
  const db = await openDatabase(TABLE);
  const before = db.usedBytes;
  await db.query('BEGIN; DELETE FROM t WHERE a = 1; CREATE TABLE u AS SELECT * FROM t; DROP TABLE t; ROLLBACK');
  expect([await countOf(db), db.catalog.table('u'), db.usedBytes]).toEqual([3, undefined, before]);
  await db.query('BEGIN; DELETE FROM t; COMMIT');
  expect([await countOf(db), db.usedBytes]).toEqual([0, 0]);
  await expect(db.query('ROLLBACK')).rejects.toThrow('no transaction');
  await expect(db.query('BEGIN; BEGIN')).rejects.toThrow('already');
});

describe('plans', () => {
  const SQL = 'SELECT x.a FROM t x JOIN t y ON x.a = y.a + 1 ORDER BY x.a';

  test('explain runs nothing, and takes the options of the optimizer', async () => {
    const db = await openDatabase(TABLE);
    expect((await db.explain('SELECT * FROM t', [], { estimator: () => 42 })).root.estimatedRows).toBe(42);
    await db.explain('DELETE FROM t');
    expect(await countOf(db)).toBe(3);
    await expect(db.explain('DROP TABLE t')).rejects.toThrow('DROP TABLE has no plan');
  });

  test.each([1, 3])('run takes any plan of the memo, also as JSON, on %i partitions', async (partitions) => {
    const db = await openDatabase(TABLE, { partitions });
    const space = planSpace(SQL, { catalog: db.catalog, partitions });
    for (let seed = 0; seed < 10; seed++) {
      expect((await db.run(JSON.parse(JSON.stringify(space.sample(seed))))).rows()).toEqual([[2], [3]]);
    }
  });

  test.each([
    ['DROP TABLE t', 'does not exist'],
    ['DROP TABLE t; CREATE TABLE t (a TEXT)', 'has other columns'],
    ['INSERT INTO t VALUES (0)', 'is not stored in the order of "a"'],
  ])('run refuses a plan from before %s', async (change, message) => {
    const db = await openDatabase(TABLE);
    const plan = await db.explain('SELECT a FROM t ORDER BY a');
    await db.query(change);
    await expect(db.run(plan)).rejects.toThrow(message);
  });

  test('run refuses a plan for another layout', async () => {
    const create = (distribution) => `CREATE TABLE t (a INTEGER, b INTEGER) DISTRIBUTED ${distribution}`;
    const plan = await (
      await openDatabase(create('BY (a)'), { partitions: 2 })
    ).explain('SELECT a, sum(b) FROM t GROUP BY a');
    await expect((await openDatabase(create('BY (a)'))).run(plan)).rejects.toThrow('is for 2 partitions');
    await expect((await openDatabase(create('BY (b)'), { partitions: 2 })).run(plan)).rejects.toThrow(
      'distributed in another way',
    );
  });
});

describe('jobs', () => {
  test('load stores the rows of its tasks in order', async () => {
    const db = await openDatabase('CREATE TABLE t (a INTEGER PRIMARY KEY)');
    const done = [];
    const tasks = [0, 250, 500].map((first) => ({ first, count: 250 }));
    expect(await db.load('T', job('integers'), tasks, { onTaskDone: (index) => done.push(index) })).toBe(750);
    expect(done.sort()).toEqual([0, 1, 2]);
    expect((await rowsOf(db, 'SELECT a FROM t')).flat()).toEqual(Array.from({ length: 750 }, (_, i) => i));
  });

  test.each([
    ['a INTEGER', 'broken', 'out of ideas'],
    ['a INTEGER', 'absent', 'does not export "absent"'],
    ['a INTEGER, b INTEGER', 'integers', 'a batch has 1 columns'],
    ['a SMALLINT', 'integers', 'values of type SMALLINT for column "a"'],
    ['a TEXT', 'integers', 'values of type TEXT'],
  ])('a load of (%s) from %s fails whole', async (columns, name, message) => {
    const db = await openDatabase(`CREATE TABLE t (${columns})`);
    await expect(db.load('t', job(name), [{ first: 32_000, count: 1000 }])).rejects.toThrow(message);
    expect([await countOf(db), db.usedBytes]).toEqual([0, 0]);
  });

  test('runJob needs no database', async () => {
    expect(await runJob(job('square'), [1, 2, 3], { threads: 2 })).toEqual([1, 4, 9]);
  });
});
