import { Learner, qError } from '@planisphere/cost-learning';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { Database } from '../index.js';

const SCRIPT = `
  CREATE TABLE users AS SELECT i AS id, i % 10 AS age, 'c' || i % 10 AS city, 'name ' || i AS name
    FROM generate_series(1, 2000) AS s (i);
  CREATE TABLE posts AS SELECT i AS id, CAST(2000 / (1 + i % 499) AS INTEGER) AS author, nullif(i % 7, 0) AS score,
      CAST(i % 300 / 4.0 AS DECIMAL(9, 2)) AS price, DATE '2020-01-01' + CAST(i % 100 AS INTEGER) AS sent,
      DATE '2020-01-01' + CAST(i % 100 + i % 13 AS INTEGER) AS seen, 'c' || i % 3 * (i % 5) AS city
    FROM generate_series(1, 1000) AS s (i);
  CREATE TABLE votes AS SELECT i AS id, CAST(2000 / (1 + i * 7 % 997) AS INTEGER) AS voter, i % 4 AS kind,
      CASE WHEN i % 4 = 1 THEN i % 50 END AS bounty
    FROM generate_series(1, 40000) AS s (i)`;

let db;
beforeAll(async () => {
  db = await Database.open({ threads: 1, sampleRows: 4000, learning: false });
  await db.query(SCRIPT);
});
afterAll(() => db.close());

async function measure(from, options) {
  const { root } = await db.explain(`SELECT * FROM ${from}`, [], options);
  const [[rows]] = (await db.query(`SELECT count(*) FROM ${from}`)).rows();
  return { error: qError(root.estimatedRows, rows), source: root.estimateSource };
}

test.each([
  "users WHERE age = 3 AND city = 'c3'",
  "users WHERE age = 3 AND city = 'c4'",
  "users WHERE city LIKE '%7' OR age < 1",
  'posts WHERE score < 2',
  'posts WHERE score IS NULL AND price > 30.5',
  'posts WHERE price > score + 60',
  'posts WHERE seen > sent + 9',
  "posts WHERE seen > sent + INTERVAL '9 days'",
  "posts WHERE seen > sent + INTERVAL '1 month' - INTERVAL '20 days'",
  'posts WHERE CAST(price AS INTEGER) = score',
  'posts p, users u WHERE p.author = u.id AND age = 4',
  'posts p, users u WHERE p.city = u.city AND age = 0',
  'posts p, users u WHERE p.city = u.city AND p.author = u.id',
  'posts a, posts b, users u WHERE a.author = b.author AND b.id = u.id AND a.score = 1 AND age < 5',
])('a sample that is the whole table counts %s', async (from) => {
  expect(await measure(from)).toEqual({ error: 1, source: 'samples' });
});

test.each([
  ["users WHERE name LIKE '%17%'", 1.1],
  ['votes WHERE kind = 1 AND bounty > 20', 1.15],
  ['votes WHERE kind = 2 AND bounty > 20', 2],
  ['votes v, posts p WHERE voter = author AND kind = 1 AND score < 3', 1.2],
  ['votes v, posts p, users u WHERE voter = author AND author = u.id AND age = 4', 1.2],
])('part of a table estimates %s within %f', async (from, bound) => {
  expect((await measure(from)).error).toBeLessThan(bound);
});

test.each([
  'votes a, votes b WHERE a.voter = b.voter AND a.id < 99',
  'posts p, users u WHERE p.author = u.id AND p.score < u.age',
  'users WHERE age > random()',
])('%s is left to the statistics', async (from) => {
  expect((await measure(from)).source).toBe('statistics');
});

test('a condition that fails on a sampled row does not fail the plan', async () => {
  expect((await db.explain('SELECT * FROM users WHERE 10 / age = 2')).root.estimateSource).toBe('statistics');
});

test('sampling stops at its budget', async () => {
  const { sampler } = db.learning;
  let reads = 0;
  const counted = (column) => ({ read: (row) => (reads++, column.read(row)) });
  const votes = sampler.sample('votes');
  const sample = { ...votes, column: (position) => counted(votes.column(position)) };
  const { estimator } = new Learner({ sampler: { sample: () => sample }, sampleBudget: 100_000 });
  await db.explain('SELECT * FROM votes WHERE id % 1000 = 1', [], { estimator, sampling: false });
  expect(reads).toBeGreaterThan(0);
  expect(reads).toBeLessThanOrEqual(1100);
});

test('without samples there are still histograms', async () => {
  const plain = await Database.open({ threads: 1, sampleRows: 0 });
  await plain.query('CREATE TABLE t AS SELECT i * i AS x FROM generate_series(1, 1000) AS s (i)');
  const { root } = await plain.explain('SELECT * FROM t WHERE x <= 10000');
  expect(plain.learning.sampler.sample('t').rowCount).toBe(0);
  await plain.close();
  expect(root.estimateSource).toBe('statistics');
  expect(qError(root.estimatedRows, 100)).toBeLessThan(1.1);
});
