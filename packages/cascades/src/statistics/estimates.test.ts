import { expect, test } from 'vitest';
import { Catalog, optimize } from '../index.js';

const evenly = (from, to, buckets = 10) =>
  Array.from({ length: buckets + 1 }, (_, i) => from + ((to - from) * i) / buckets);

const catalog = Catalog.fromSql(
  `CREATE TABLE users (id INTEGER PRIMARY KEY, age INTEGER, country TEXT, name TEXT, joined DATE);
   CREATE TABLE posts (id INTEGER PRIMARY KEY, author INTEGER, score INTEGER);
   CREATE TABLE votes (voter INTEGER, post INTEGER, PRIMARY KEY (voter, post));
   CREATE TABLE flags (voter INTEGER, post INTEGER);
   CREATE TABLE counted (author INTEGER, kind INTEGER);
   CREATE TABLE unknown (id INTEGER PRIMARY KEY, x INTEGER)`,
  {
    users: {
      rows: 10_000,
      columns: {
        id: { distinct: 10_000, min: 1, max: 10_000 },
        age: { distinct: 100, nullFraction: 0.2, histogram: evenly(0, 100) },
        country: {
          distinct: 12,
          mostCommon: [
            { value: 'France', fraction: 0.5 },
            { value: 'Finland', fraction: 0.3 },
          ],
        },
        name: { distinct: 10_000, histogram: ['Ada', 'Al', 'Bo', 'Cy', 'Di', 'Ed', 'Flo', 'Gus', 'Hal', 'Ida'] },
        joined: {
          distinct: 1000,
          histogram: evenly(0, 12, 12).map((i) => `${2020 + (i >> 2)}-0${1 + 2 * (i & 3)}-01`),
        },
      },
    },
    posts: {
      rows: 100_000,
      columns: { author: { distinct: 5000, mostCommon: [{ value: 1, fraction: 0.1 }] }, score: { distinct: 10 } },
    },
    votes: { rows: 500_000, columns: { voter: { distinct: 10_000 }, post: { distinct: 100_000 } } },
    flags: { rows: 20_000, columns: { voter: { distinct: 5000 }, post: { distinct: 15_000 } } },
    counted: { rows: 1_000_000 },
  },
);

test.each([
  ['SELECT * FROM users WHERE id = 7', 1],
  ['SELECT * FROM users WHERE id <= 2500', 2500],
  ['SELECT * FROM users WHERE id > 20000', 1],
  ['SELECT * FROM users WHERE id IN (1, 2, 3)', 3],
  ['SELECT * FROM users WHERE age IS NULL', 2000],
  ['SELECT * FROM users WHERE age IS NOT NULL', 8000],
  ['SELECT * FROM users WHERE age > 40 AND age <= 50', 800],
  ['SELECT * FROM users WHERE age < 10 OR age > 90', 1600],
  ['SELECT * FROM users WHERE age <> 3', 7920],
  ["SELECT * FROM users WHERE country = 'France'", 5000],
  ["SELECT * FROM users WHERE country = 'Peru'", 200],
  ["SELECT * FROM users WHERE country = 'France' AND age IS NULL", 1000],
  ["SELECT * FROM users WHERE country = 'France' OR age IS NULL", 6000],
  ["SELECT * FROM users WHERE name LIKE '%a'", 2000],
  ["SELECT * FROM users WHERE lower(name) NOT LIKE '%a'", 8000],
  ['SELECT * FROM users JOIN posts ON author = users.id', 100_000],
  ["SELECT * FROM users JOIN posts ON author = users.id WHERE country = 'Finland'", 40_000],
  [
    'SELECT * FROM users u, posts p, votes v WHERE u.id = p.author AND p.author = v.voter AND v.voter = u.id',
    5_000_000,
  ],
  ['SELECT * FROM votes JOIN flags USING (voter, post)', 20_000],
  ['SELECT * FROM posts a JOIN posts b USING (author)', 100_000_000],
  ['SELECT * FROM users LEFT JOIN posts ON author = users.id', 105_000],
  ['SELECT * FROM users WHERE id IN (SELECT author FROM posts)', 5000],
  ['SELECT * FROM users WHERE NOT EXISTS (SELECT 1 FROM posts WHERE author = users.id)', 5000],
  ['SELECT * FROM users JOIN counted ON author = id', 1_000_000],
  ['SELECT DISTINCT country FROM users', 12],
  ['SELECT DISTINCT country, name FROM users', 10_000],
  ['SELECT DISTINCT extract(year FROM joined) FROM users', 4],
  ['SELECT DISTINCT post FROM votes WHERE voter = 5', 50],
  ['SELECT count(*) FROM users', 1],
  ["SELECT DISTINCT extract(year FROM joined) FROM users WHERE joined > '2020-07-01'", 4],
  [
    'SELECT * FROM (SELECT row_number() OVER (PARTITION BY voter ORDER BY post) AS n FROM votes) v WHERE n <= 3',
    30_000,
  ],
  ['SELECT DISTINCT name FROM users JOIN posts ON author = users.id', 5000],
  ["SELECT DISTINCT age FROM users WHERE age = 1 OR (age = 2 AND country = 'France')", 2],
  ['SELECT DISTINCT * FROM (SELECT voter * post, voter FROM votes UNION ALL SELECT voter, post FROM flags) u', 520_000],
  ['SELECT voter FROM votes GROUP BY 1 HAVING count(*) > 150', 500],
  ['SELECT country FROM users GROUP BY 1 HAVING sum(age) > 0', 12],
  ['SELECT id FROM users UNION ALL SELECT id FROM posts', 110_000],
  ['SELECT * FROM users LIMIT 30 OFFSET 9990', 10],
  ['SELECT * FROM generate_series(1, 500)', 500],
  ['SELECT * FROM unknown', 1000],
  ['SELECT * FROM unknown WHERE id = 1', 1],
  ['SELECT * FROM unknown WHERE x = 1', 5],
])('%s has about %i rows', (sql, rows) => {
  const ratio = optimize(sql, { catalog }).root.estimatedRows / rows;
  expect(ratio).toBeGreaterThan(0.85);
  expect(ratio).toBeLessThan(1.2);
});

test('a scan tests its most selective cheap condition first', () => {
  const { root } = optimize("SELECT id FROM users WHERE name LIKE '%a' AND age > 10 AND country = 'Peru'", { catalog });
  expect(root.conditions.map((condition) => (condition.left ?? condition.args[0]).name)).toEqual([
    'country',
    'age',
    'name',
  ]);
});
