import fc from 'fast-check';
import { Database } from 'planisphere';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';

const ROWS = 21_001;
const scattered = (n, modulus) => (n * 7919) % modulus;

/** Each cell of `growing` needs elements at least as wide as the one before. */
const COLUMNS = {
  tiny: ['(n * 7919) % 201 - 100', (n) => scattered(n, 201) - 100],
  other: ['(n * 7919) % 199 - 100', (n) => scattered(n, 199) - 100],
  short: ['(n * 7919) % 3001 - 1500', (n) => scattered(n, 3001) - 1500],
  long: ['((n * 7919) % 2003 - 1000) * 40', (n) => (scattered(n, 2003) - 1000) * 40],
  growing: ['(n * 7919) % (1 + n * n / 4000)', (n) => scattered(n, 1 + Math.floor((n * n) / 4000))],
  gappy: ['CASE WHEN n % 7 > 1 THEN (n * 7919) % 307 END', (n) => (n % 7 > 1 ? scattered(n, 307) : null)],
};
const rows = Array.from({ length: ROWS }, (_, n) =>
  Object.fromEntries(Object.entries(COLUMNS).map(([name, [, valueAt]]) => [name, valueAt(n)])),
);

const column = fc.constantFrom(...Object.keys(COLUMNS));
const number = fc.oneof(fc.integer({ min: -130, max: 130 }), fc.integer({ min: -40_000, max: 40_000 }));
const unlessNull = (values, outcome) => (values.includes(null) ? null : outcome);
const settle = (outcomes, decisive) => (outcomes.includes(decisive) ? decisive : unlessNull(outcomes, !decisive));
const COMPARISONS = { '<': (a, b) => a < b, '>=': (a, b) => a >= b, '=': (a, b) => a === b, '<>': (a, b) => a !== b };

const { condition } = fc.letrec((tie) => ({
  condition: fc.oneof({ maxDepth: 3 }, tie('comparison'), tie('list'), tie('joined'), tie('not'), tie('junction')),
  comparison: fc
    .tuple(column, fc.constantFrom(...Object.keys(COMPARISONS)), fc.oneof(column, number))
    .map(([left, operator, right]) => ({
      sql: `${left} ${operator} ${right}`,
      holds: (row) => {
        const values = [row[left], right in row ? row[right] : right];
        return unlessNull(values, COMPARISONS[operator](...values));
      },
    })),
  list: fc.tuple(column, fc.array(number, { minLength: 1, maxLength: 30 })).map(([name, values]) => ({
    sql: `${name} IN (${values})`,
    holds: (row) => unlessNull([row[name]], values.includes(row[name])),
  })),
  joined: fc.tuple(column, fc.integer({ min: 2, max: 40 })).map(([name, step]) => ({
    sql: `${name} IN (SELECT k * ${step} FROM generate_series(-50, 2000) AS k)`,
    holds: ({ [name]: value }) =>
      unlessNull([value], value % step === 0 && value >= -50 * step && value <= 2000 * step),
  })),
  not: tie('condition').map(({ sql, holds }) => ({
    sql: `NOT (${sql})`,
    holds: (row) => unlessNull([holds(row)], !holds(row)),
  })),
  junction: fc.tuple(fc.boolean(), fc.array(tie('condition'), { minLength: 2, maxLength: 3 })).map(([isOr, parts]) => ({
    sql: parts.map(({ sql }) => `(${sql})`).join(isOr ? ' OR ' : ' AND '),
    holds: (row) =>
      settle(
        parts.map(({ holds }) => holds(row)),
        isOr,
      ),
  })),
}));

describe.each([
  ['read in place by the workers', { inlineWork: 0 }],
  ["copied on the caller's thread", { inlineWork: 1e9, reachableBytes: 0 }],
])('columns of every width, %s', (_, options) => {
  let db;
  beforeAll(async () => {
    db = await Database.open({ threads: 2, cellRows: 3001, ...options });
    const values = Object.entries(COLUMNS).map(([name, [sql]]) => `CAST(${sql} AS INTEGER) AS ${name}`);
    await db.query(`CREATE TABLE t AS SELECT n, ${values} FROM generate_series(0, ${ROWS - 1}) AS n`);
  });
  afterAll(() => db.close());

  test('pass just the rows for which a condition is true', async () => {
    await fc.assert(
      fc.asyncProperty(condition, async ({ sql, holds }) => {
        const passing = rows.flatMap((row, n) => (holds(row) ? n : []));
        const result = await db.query(`SELECT count(*), coalesce(sum(n), 0), count(gappy) FROM t WHERE ${sql}`);
        expect(result.rows()[0].map(Number)).toEqual([
          passing.length,
          passing.reduce((sum, n) => sum + n, 0),
          passing.filter((n) => rows[n].gappy !== null).length,
        ]);
      }),
      { seed: 1, numRuns: 120 },
    );
  });
});
