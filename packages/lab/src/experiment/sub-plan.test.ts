import { optimize } from '@planisphere/cascades';
import { Database } from '@planisphere/database';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { describeStep } from './sub-plan.js';

let db;

beforeAll(async () => {
  db = await Database.open({ threads: 1, learning: false });
  await db.query(`
    CREATE TABLE a AS SELECT i AS id, nullif(i % 7, 3) AS k, 'it''s ' || i % 3 AS "select" FROM generate_series(1, 40) AS s(i);
    CREATE TABLE b AS SELECT i / 3 AS id, nullif(i % 5, 0) AS k FROM generate_series(1, 60) AS s(i)`);
});
afterAll(() => db.close());

function subPlansOf(sql) {
  const subPlans = [];
  optimize(sql, { catalog: db.catalog, estimator: (step) => void subPlans.push(describeStep(step)) });
  return subPlans;
}

test.each([
  `SELECT * FROM a WHERE "select" = 'it''s 1' AND (k = 1 OR id > 30)`,
  `SELECT * FROM a WHERE id IN (${Array.from({ length: 30 }, (_, index) => 2 * index)})`,
  'SELECT * FROM a, b, a c WHERE a.id = b.id AND b.k = c.k',
  'SELECT * FROM a LEFT JOIN (SELECT id, 1 AS one FROM b WHERE k > 2) b ON a.id = b.id WHERE one IS NULL OR k = 1',
  'SELECT * FROM (SELECT * FROM a WHERE k > 1) a FULL JOIN b ON a.id = b.id',
  'SELECT * FROM a WHERE EXISTS (SELECT 1 FROM a WHERE k = 2) AND NOT EXISTS (SELECT 1 FROM b WHERE b.id = a.id)',
  'SELECT * FROM a WHERE k NOT IN (SELECT k FROM b WHERE b.id = a.id)',
  'SELECT * FROM a WHERE id > (SELECT avg(id) FILTER (WHERE k > 1) FROM b)',
  'SELECT k % 3, count(DISTINCT id) FROM a GROUP BY 1 HAVING count(DISTINCT id) > 7',
  'SELECT * FROM (SELECT * FROM a ORDER BY k DESC, id LIMIT 9 OFFSET 2) top JOIN b USING (id)',
  'SELECT k FROM a UNION SELECT id FROM b',
  'SELECT * FROM a JOIN (VALUES (1, 5), (2, 30)) v(k, least) ON a.k = v.k AND id > v.least',
])('the largest sub-plan has the rows of %s', async (sql) => {
  const subPlans = subPlansOf(sql).sort((left, right) => left.sql.length - right.sql.length);
  const counts = [];
  for (const subPlan of subPlans) counts.push((await db.query(subPlan.sql)).rowCount);
  expect(counts.at(-1)).toBe((await db.query(sql)).rowCount);
});

test('a join keeps the flat form, and its id under other aliases and orders', () => {
  const joinOf = (sql) => subPlansOf(sql).find(({ kind }) => kind === 'join');
  const first = joinOf('SELECT * FROM a JOIN b ON a.id = b.id WHERE a.k > 1');
  expect(first.sql).toMatch(/^SELECT \* FROM [ab], [ab] WHERE [^()]+$/);
  expect(first.predicates).toContain('a.k > 1');
  expect(joinOf('SELECT * FROM b y, a x WHERE x.k > 1 AND y.id = x.id').id).toBe(first.id);
  expect(joinOf('SELECT * FROM a JOIN b ON a.id = b.id WHERE a.k > 2').id).not.toBe(first.id);
});
