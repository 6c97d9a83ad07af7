import { expect, test } from 'vitest';
import { openDatabase, rowsOf } from '../../test/open-database.js';

const TABLE = 'CREATE TABLE t AS SELECT i AS a, i % 10 AS b FROM generate_series(1, 1000) s(i)';
const textOf = async (db, sql) => (await rowsOf(db, sql)).join('\n');

test.each([
  ['EXPLAIN', /Scan t where .*\(rows 100 by samples, [^[]*$/],
  ['EXPLAIN (ANALYZE false)', /^[^[]*$/],
  ['EXPLAIN ANALYZE', /Scan t .*\[actual rows 100\b[^]*Planning: [\d.]+ ms\nExecution: /],
  ['EXPLAIN VERBOSE', /gives \(a\)/],
  ['EXPLAIN (CODE)', /Scan t .*\n\n\/\/ Pipeline 1\n./],
])('%s', async (explain, pattern) => {
  expect(await textOf(await openDatabase(TABLE), `${explain} SELECT a FROM t WHERE b = 3`)).toMatch(pattern);
});

test('an exchange shows what it moved', async () => {
  const db = await openDatabase(TABLE, { partitions: 4 });
  expect(await textOf(db, 'EXPLAIN ANALYZE SELECT * FROM t')).toMatch(
    /Gather .*moved [1-9]\d* rows and [1-9]\d* bytes/,
  );
});

test('JSON holds the plan, and the actual rows of each node', async () => {
  const { root } = JSON.parse(
    await textOf(await openDatabase(TABLE), 'EXPLAIN (ANALYZE, FORMAT JSON) SELECT a FROM t WHERE b = 3'),
  );
  expect(root).toMatchObject({ operator: 'Scan', actual: { rows: 100 } });
});

test.each([
  ['EXPLAIN', 1000],
  ['EXPLAIN (CODE)', 1000],
  ['EXPLAIN ANALYZE', 900],
])('%s of a DELETE leaves %i rows', async (explain, rows) => {
  expect(
    await rowsOf(await openDatabase(TABLE), `${explain} DELETE FROM t WHERE b = 3; SELECT count(*) FROM t`),
  ).toEqual([[rows]]);
});

test.each([
  ['EXPLAIN (COD) SELECT 1', 'Did you mean "code"?'],
  ['EXPLAIN (FORMAT xml) SELECT 1', 'text or json'],
])('%s is refused', async (sql, message) => {
  await expect((await openDatabase()).query(sql)).rejects.toThrow(message);
});
