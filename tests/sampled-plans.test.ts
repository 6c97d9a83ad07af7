import { planSpace, renderPlan } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { afterAll, beforeAll, expect, test } from 'vitest';

const SAMPLES = 8;

// Keys repeat, are NULL, miss each other and differ in type; `id` and `parent` are stored in order.
const SCHEMA = `
  CREATE TABLE a (id INTEGER PRIMARY KEY, k INTEGER, x INTEGER) DISTRIBUTED BY (id);
  CREATE TABLE b (parent BIGINT NOT NULL, k INTEGER, x DECIMAL(8, 2)) DISTRIBUTED BY (parent);
  CREATE TABLE c (k SMALLINT, j INTEGER, label TEXT);
  CREATE TABLE r (k INTEGER, x INTEGER) DISTRIBUTED REPLICATED;
  INSERT INTO a SELECT i, nullif(i % 7, 3), nullif(i * 5 % 11, 0) FROM generate_series(1, 40) AS s(i);
  INSERT INTO b SELECT i / 3 + 8, nullif(i % 6, 5), nullif(i * 7 % 13, 2) * 0.5 FROM generate_series(1, 120) AS s(i);
  INSERT INTO c SELECT nullif(i % 5 + 2, 4), i % 4, 'v' || i % 3 FROM generate_series(1, 60) AS s(i);
  INSERT INTO r VALUES (1, 1), (2, 5), (2, 6), (NULL, 7), (9, NULL)`;

const QUERIES = [
  'SELECT id, b.x, label FROM a, b, c WHERE id = parent AND b.k = c.k AND a.k = j',
  'SELECT id, b.x FROM a JOIN b ON a.k = b.k AND id = parent JOIN r ON r.k = b.k',
  'SELECT id, parent FROM a JOIN b ON a.x = b.x',
  'SELECT id, parent, r.x FROM a LEFT JOIN b ON id = parent LEFT JOIN r ON b.k = r.k WHERE r.x IS NULL OR a.x > 4',
  'SELECT r.x, id, label FROM r LEFT JOIN a ON r.k = a.k LEFT JOIN c ON a.x IS NOT DISTINCT FROM c.k',
  'SELECT id, parent, count(*) FROM a FULL JOIN b ON id = parent GROUP BY 1, 2',
  'SELECT parent, count(*) FROM a LEFT JOIN b ON id = parent GROUP BY 1',
  'SELECT id, r.k FROM a JOIN r ON a.x BETWEEN r.k AND r.x',
  'SELECT id, r.k FROM r LEFT JOIN a ON a.x < r.x AND id <> r.k',
  'SELECT id FROM a, r WHERE a.k = r.k AND EXISTS (SELECT 1 FROM b WHERE parent = id) AND NOT EXISTS (SELECT 1 FROM c WHERE j = r.x)',
  'SELECT id, k IN (SELECT k FROM c), x NOT IN (SELECT k FROM b WHERE parent = id) FROM a',
  'SELECT id, (SELECT x FROM a other WHERE other.id = a.x) FROM a',
  'SELECT count(*), count(b.x), sum(a.x), sum(b.x), min(label), avg(j) FROM a, b, c WHERE a.k = b.k AND b.k = c.k',
  'SELECT label, sum(a.x + j), count(DISTINCT a.x), sum(b.x) FILTER (WHERE b.x > 2) FROM a, b, c WHERE a.k = b.k AND b.k = c.k GROUP BY 1',
  'SELECT a.k % 2, count(*), count(label), sum(coalesce(j, 7)), sum(a.x) FROM a LEFT JOIN c ON a.k = c.k GROUP BY 1',
  'SELECT count(*), sum(j) FROM a JOIN c ON a.k = c.k + 100',
  'SELECT DISTINCT label, b.k FROM b JOIN c ON b.k = j',
  'SELECT count(DISTINCT k), sum(DISTINCT k) FROM b',
  'SELECT id, x FROM a ORDER BY x DESC, id LIMIT 5 OFFSET 3',
  'SELECT id, sum(b.x) FROM a JOIN b ON id = parent GROUP BY id ORDER BY id',
  'SELECT id, rank() OVER (PARTITION BY k ORDER BY x), sum(x) OVER () FROM a',
  'SELECT k, count(*) FROM (SELECT k FROM a UNION ALL SELECT k FROM r UNION ALL SELECT 2) u GROUP BY k',
  'WITH s AS MATERIALIZED (SELECT k, count(*) AS n FROM b GROUP BY k) SELECT s.k, t.k FROM s JOIN s t ON s.n = t.n',
  'WITH RECURSIVE up(id, n) AS (SELECT 3, 0 UNION ALL SELECT x, n + 1 FROM up JOIN a USING (id) WHERE n < 6) SELECT * FROM up',
];

let databases: Database[];

beforeAll(async () => {
  databases = await Promise.all([1, 3, 4].map((partitions) => Database.open({ partitions, threads: 1 })));
  for (const db of databases) await db.query(SCHEMA);
});

afterAll(() => Promise.all(databases.map((db) => db.close())));

test.each(QUERIES)('every sampled plan gives the same rows: %s', async (sql) => {
  const rowsOf = (result) => (/ORDER BY [^)]*$/.test(sql) ? result.toText() : result.toText().sort());
  const expected = rowsOf(
    await databases[0].query(sql, [], { disabledRules: ['AggregateEagerly', 'HashJoin', 'MergeJoin', 'RangeJoin'] }),
  );
  expect(expected).not.toEqual([]);
  for (const db of databases) {
    const space = planSpace(sql, { catalog: db.catalog, partitions: db.settings.partitions });
    for (const plan of [space.best, ...Array.from({ length: SAMPLES }, (_, seed) => space.sample(seed))]) {
      expect(rowsOf(await db.run(plan)), renderPlan(plan)).toEqual(expected);
    }
  }
});
