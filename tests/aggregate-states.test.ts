import fc from 'fast-check';
import { Database } from 'planisphere';
import { afterAll, beforeAll, expect, test } from 'vitest';

let db;
beforeAll(async () => {
  db = await Database.open({ threads: 2, inlineWork: 0, cellRows: 16 });
});
afterAll(() => db.close());

const rowsOf = async (sql) => (await db.query(sql)).rows();

test('percentiles and modes are those of the sorted values', async () => {
  const value = fc.oneof({ arbitrary: fc.integer({ min: -20, max: 20 }), weight: 8 }, fc.constantFrom(NaN, Infinity));
  await fc.assert(
    fc.asyncProperty(fc.array(value, { minLength: 1, maxLength: 200, size: 'max' }), async (values) => {
      const sorted = [...new Float64Array(values).sort()];
      const countOf = (x) => sorted.filter((other) => Object.is(other, x)).length;
      const at = (fraction) => `percentile_disc(${fraction}) WITHIN GROUP (ORDER BY x)`;
      const list = values.map((x) => `('${x}'::float8)`).join();
      expect(
        await rowsOf(`SELECT ${[0, 0.25, 0.5, 1].map(at)}, percentile_disc(0) WITHIN GROUP (ORDER BY x DESC),
                        mode() WITHIN GROUP (ORDER BY x) FROM (VALUES ${list}, (NULL)) v(x)`),
      ).toEqual([
        [
          ...[0, 0.25, 0.5, 1, 1].map((fraction) => sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)]),
          sorted.reduce((best, x) => (countOf(x) > countOf(best) ? x : best)),
        ],
      ]);
    }),
    { seed: 1, numRuns: 20 },
  );
});

test('moments that threads merge keep a small spread of large values', async () => {
  await db.query(`CREATE TABLE m AS SELECT n, (1e9 + n % 4)::float8 AS x, 0.1::float8 AS same
                  FROM generate_series(1, 400) AS n`);
  const [[spread, half, slope, none, flat, empty]] = await rowsOf(
    `SELECT var_pop(x), var_pop(x) FILTER (WHERE n % 4 < 2), regr_slope(3 * x, x), var_pop(same), corr(x, same),
       stddev(x) FILTER (WHERE n < 0) FROM m`,
  );
  [1.25, 0.25, 3].forEach((expected, position) => expect([spread, half, slope][position]).toBeCloseTo(expected, 5));
  expect([none, flat, empty]).toEqual([0, null, null]);
});

test('string_agg follows its order, filter and separators in each group', async () => {
  expect(
    await rowsOf(`SELECT g, string_agg(t, s ORDER BY k DESC NULLS LAST, upper(t)),
                    string_agg(DISTINCT t, '' ORDER BY t) FILTER (WHERE t <> 'b'), bit_and(k), bit_xor(k)
                  FROM (VALUES (1, 'é', '-', 3), (1, 'b', NULL, NULL), (1, 'a', '+', 3), (1, 'a', '/', 6),
                    (2, NULL, '-', NULL), (3, '', '-', -1)) v(g, t, s, k) GROUP BY g ORDER BY g`),
  ).toEqual([
    [1, 'a+a-éb', 'aé', 2, 6],
    [2, null, null, null, null],
    [3, '', '', -1, -1],
  ]);
});

test('grouping each arm of a union gives what grouping its stored rows does', async () => {
  await db.query(`CREATE TABLE u AS SELECT n, nullif(n % 4, 0) AS g, (n % 7)::float8 AS x FROM generate_series(1, 300) AS n;
                  CREATE VIEW arms AS SELECT g, x, 'a' AS t FROM u UNION ALL SELECT 1, -x, n::text FROM u WHERE n % 9 = 1
                    UNION ALL SELECT g, x, NULL FROM u WHERE n * n = 2;
                  CREATE TABLE stored AS SELECT * FROM arms`);
  const grouped = (table) =>
    rowsOf(
      `SELECT g + 1, count(*), avg(x), min(t), round(stddev(x) FILTER (WHERE x > 1), 9) FROM ${table} GROUP BY 1 ORDER BY 1`,
    );
  expect(await grouped('arms')).toEqual(await grouped('stored'));
});
