import { Database } from '@planisphere/database';
import { expect, test } from 'vitest';

/** Faults that the fuzzer found, reduced. The expected rows are PostgreSQL's, in any order. */
const CASES = [
  {
    name: "NULLs tie when their cells' dictionaries differ",
    options: { cellRows: 3 },
    sql: `CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('b'), (NULL), ('A'), (NULL), ('c');
      SELECT a, count(*) OVER (PARTITION BY a) FROM t`,
    rows: ['A,1', 'b,1', 'c,1', ',2', ',2'],
  },
  {
    name: 'rewriting settles when ALL reads a grouping of one row',
    options: { disabledRules: ['ReduceGroupKeys'] },
    sql: `CREATE TABLE t (a TEXT); INSERT INTO t VALUES ('b'), ('a'), (NULL);
      SELECT a FROM t WHERE a >= ALL (SELECT DISTINCT 'abc' FROM t)`,
    rows: ['b'],
  },
  {
    name: 'NULL passes ALL of no rows, though DuckDB drops it here',
    options: {},
    sql: `CREATE TABLE t (a INTEGER); INSERT INTO t VALUES (1), (2);
      SELECT a FROM t WHERE CAST(NULL AS INTEGER) <> ALL
        (SELECT (SELECT 1 FROM t GROUP BY a ORDER BY 1 LIMIT 1) FROM t AS u WHERE u.a > t.a)`,
    rows: ['2'],
  },
];

test.each(CASES)('$name', async ({ options, sql, rows }) => {
  const db = await Database.open(options);
  const result = await db.query(sql).finally(() => db.close());
  expect(result.toText().map(String).sort()).toEqual(rows.toSorted());
});
