import { Database } from 'planisphere';
import { afterAll, beforeAll, expect, test } from 'vitest';

const CONDITION = '(a.i = b.i OR (a.t = b.t AND a.i < b.i) OR a.j = b.i + 1)';

let db;
beforeAll(async () => {
  db = await Database.open({ threads: 1 });
  const rows = (count) =>
    `SELECT nullif(n % 11, 3) * 1000003 AS i, nullif(n % 5, 0) * 1000003 + 1 AS j, nullif('t' || n % 13, 't1') AS t
     FROM generate_series(1, ${count}) AS n`;
  await db.query(`CREATE TABLE a AS ${rows(700)}; CREATE TABLE b AS ${rows(60)}`);
});
afterAll(() => db.close());

test.each([
  'SELECT count(*), sum(a.i + 2 * b.i) FROM a JOIN b ON ?',
  'SELECT count(*), count(a.t), count(b.t) FROM a FULL JOIN b ON ?',
  'SELECT count(*), sum(j) FROM a WHERE NOT EXISTS (SELECT 1 FROM b WHERE ?)',
  'SELECT count(*), sum(j) FROM b WHERE EXISTS (SELECT 1 FROM a WHERE ?)',
])('hashing the alternatives gives the pairs that trying all does: %s', async (sql) => {
  const run = (condition) => db.query(sql.replace('?', condition), [], { profile: true });
  const [hashed, tried] = [
    await run(CONDITION),
    await run(`CASE WHEN ${CONDITION} THEN a.t ELSE '' END IS DISTINCT FROM ''`),
  ];
  expect(hashed.rows()).toEqual(tried.rows());
  expect([hashed, tried].map(({ profile }) => profile.code.join().includes('findChains'))).toEqual([true, false]);
});
