import { mkdtemp, readdir, readFile, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { planNodes } from '@planisphere/cascades';
import fc from 'fast-check';
import { describe, expect, onTestFinished, test } from 'vitest';
import { failureOf, openDatabase, rowsOf } from '../../test/open-database.js';

const TABLE = 'CREATE TABLE t AS SELECT i AS a, i % 10 AS b, i % 10 AS c FROM generate_series(1, 1000) AS s (i)';
const SQL = 'SELECT a FROM t WHERE b = 3 AND c = 3';

const open = (options) => openDatabase(TABLE, { sampleRows: 0, ...options });

async function estimate(db, sql = SQL, options = {}) {
  const { estimatedRows, estimateSource } = (await db.explain(sql, [], options)).root;
  return [Math.round(estimatedRows), estimateSource];
}

async function scratchFolder() {
  const folder = await mkdtemp(join(tmpdir(), 'learning-'));
  onTestFinished(() => rm(folder, { recursive: true }));
  return folder;
}

test.each([
  [SQL, [100, 'plan store']],
  [`EXPLAIN ANALYZE ${SQL}`, [100, 'plan store']],
  [`${SQL} ORDER BY a DESC LIMIT 3`, [100, 'plan store']],
  [`${SQL}; INSERT INTO t SELECT * FROM t WHERE a <= 200`, [120, 'plan store']],
  [`${SQL} LIMIT 3`, [10, 'statistics']],
  [`EXPLAIN ${SQL}`, [10, 'statistics']],
  [`SET learning = off; ${SQL}; RESET learning`, [10, 'statistics']],
  [`${SQL}; UPDATE t SET a = -a WHERE a > 500`, [10, 'statistics']],
  [`${SQL}; DROP TABLE t; ${TABLE}`, [10, 'statistics']],
])('after %s the estimate is %j', async (script, expected) => {
  const db = await open();
  await db.query(script);
  expect(await estimate(db)).toEqual(expected);
});

test('a statement that fails teaches nothing', async () => {
  const db = await open();
  await failureOf(db.query('SELECT 1 / (a - 503) FROM t WHERE b = 3 AND c = 3'));
  expect(await estimate(db)).toEqual([10, 'statistics']);
});

test("a caller's estimator comes first", async () => {
  const db = await open();
  await db.learning.observe('SELECT * FROM t WHERE b = $1 AND c = $1', 77, [3]);
  expect(await estimate(db, SQL, { estimator: () => undefined })).toEqual([77, 'plan store']);
  expect(await estimate(db, SQL, { estimator: () => 5 })).toEqual([5, 'estimator']);
  expect(await estimate(db, SQL, { learning: false })).toEqual([10, 'statistics']);
});

test.each([
  [SQL, -1, 'INVALID_ARGUMENT'],
  [SQL, NaN, 'INVALID_ARGUMENT'],
  ['DELETE FROM t', 1, 'INVALID_QUERY'],
  ['SELECT * FROM missing', 1, 'UNKNOWN_TABLE'],
])('observing %s with %f rows is refused', async (sql, rows, code) => {
  expect((await failureOf((await open()).learning.observe(sql, rows))).code).toBe(code);
});

test('the history is two tables, and a file on request', async () => {
  const db = await open();
  db.learning.clear();
  expect(await rowsOf(db, 'SELECT * FROM system.steps')).toEqual([]);
  const sql = "SELECT a FROM t WHERE b = 3 AND c = 3 AND 'it''s' <> CAST(a AS TEXT)";
  await db.query(sql);
  const audit = `SELECT sql, kind, source, actual_rows, partial FROM system.queries JOIN system.steps USING (query_id)
    WHERE aliases = 't' AND predicates LIKE '%b = 3%'`;
  expect(await rowsOf(db, audit)).toEqual([[sql, 'scan', 'statistics', 100, false]]);
  const path = join(await scratchFolder(), 'history.jsonl');
  await db.learning.exportHistory(path);
  const lines = (await readFile(path, 'utf8')).trim().split('\n');
  expect(JSON.parse(lines[1])).toMatchObject({ version: 1, sql, rows: 100, steps: [{ actual_rows: 100 }] });
});

test('what was learned moves to another database, and a damaged file is left as it is', async () => {
  const [first, second, folder] = [await open(), await open(), await scratchFolder()];
  const path = join(folder, 'state.json');
  await first.query(SQL);
  await first.learning.save(path);
  await second.learning.load(path);
  await writeFile(path, '{"format":');
  expect((await failureOf(second.learning.load(path))).message).toMatch(/state\.json.*damaged/);
  expect(await estimate(second)).toEqual([100, 'plan store']);
  expect([await readdir(folder), await readFile(path, 'utf8')]).toEqual([['state.json'], '{"format":']);
});

describe.each([1, 3])('on %i partitions', (partitions) => {
  const SCRIPT = `
    CREATE TABLE f AS SELECT i AS id, i / 20 AS k, i * i % 301 AS j, i % 9 AS v FROM generate_series(0, 5999) AS s (i);
    CREATE TABLE d AS SELECT i AS k, i % 7 AS j, i / 30 AS v FROM generate_series(0, 299) AS s (i);
    CREATE TABLE e AS SELECT i AS k, i * 3 % 300 AS j, i % 11 AS v FROM generate_series(0, 4499) AS s (i)`;
  const column = fc.constantFrom('k', 'j');
  const comparison = fc.tuple(fc.constantFrom('=', '<', '>'), fc.nat(9)).map((parts) => parts.join(' '));
  const joinWith = (table) =>
    fc
      .tuple(fc.constantFrom('JOIN', 'JOIN', 'LEFT JOIN'), column, comparison)
      .map(([type, key, test]) => `${type} ${table} ON ${table}.k = f.${key} AND ${table}.v ${test}`);
  const queries = fc
    .tuple(
      joinWith('d'),
      joinWith('e'),
      comparison,
      fc.constantFrom(
        '',
        'AND f.k IN (SELECT j FROM e x WHERE v = 2)',
        'AND NOT EXISTS (SELECT 1 FROM d x WHERE x.j = f.j)',
      ),
      fc.constantFrom('SELECT f.id', 'SELECT DISTINCT d.j, e.v'),
      fc.constantFrom('', 'LIMIT 2'),
    )
    .map(([d, e, test, more, select, limit]) => `${select} FROM f ${d} ${e} WHERE f.v ${test} ${more} ${limit}`);
  const options = { partitions, sampleRows: 200, cellRows: 1000 };
  const shapeOf = ({ root }) => planNodes(root).map(({ operator, aliases }) => operator + aliases);

  test('learning keeps the rows, stores only true counts, and settles on one plan', async () => {
    const db = await openDatabase(SCRIPT, options);
    const seen = { exact: 0, partial: 0 };
    const property = fc.asyncProperty(queries, async (sql) => {
      const answerOf = (result) => (sql.includes('LIMIT') ? result.rowCount : result.rows().map(String).sort());
      const expected = answerOf(await db.query(sql, [], { learning: false, sampling: false }));
      let result;
      for (let run = 0; run < 5; run++) {
        result = await db.query(sql, [], { profile: true });
        expect(answerOf(result)).toEqual(expected);
        for (const [node, { rows, partial }] of result.profile.nodes) {
          if (partial) seen.partial++;
          if (partial || node.estimateSource !== 'plan store' || node.operator === 'Broadcast') continue;
          expect(node.estimatedRows).toBe(rows);
          seen.exact++;
        }
      }
      expect(shapeOf(await db.explain(sql))).toEqual(shapeOf(result.plan));
    });
    await fc.assert(property, { seed: partitions, numRuns: 20 });
    expect(Math.min(seen.exact, seen.partial)).toBeGreaterThan(20);
  }, 60_000);
});

test('a scan that a join filter cut short is not stored', async () => {
  const db = await openDatabase(
    `CREATE TABLE big AS SELECT i AS k, i % 2 AS v FROM generate_series(1, 20000) AS s (i);
     CREATE TABLE small AS SELECT i * 100 + 1 AS k FROM generate_series(1, 50) AS s (i)`,
    { sampleRows: 0 },
  );
  await db.query('SELECT * FROM big JOIN small USING (k) WHERE v = 1');
  expect(await rowsOf(db, "SELECT actual_rows, partial FROM system.steps WHERE aliases = 'big'")).toEqual([[50, true]]);
  expect(await estimate(db, 'SELECT * FROM big WHERE v = 1')).toEqual([expect.closeTo(10_000, -3), 'statistics']);
  expect(await estimate(db, 'SELECT * FROM big JOIN small USING (k) WHERE v = 1')).toEqual([50, 'plan store']);
});
