import fc from 'fast-check';
import { expect, test } from 'vitest';
import { openDatabase } from '../../test/open-database.js';

const TABLE = `
  CREATE TABLE t (id INTEGER, few SMALLINT, price DECIMAL(6, 2), day DATE, note TEXT);
  INSERT INTO t SELECT n / 2, nullif(n % 3, 2), n * 0.25, DATE '2024-01-01' + n % 90, 'note ' || n FROM generate_series(0, 299) n`;
const ROWS = 'SELECT * FROM t ORDER BY 1, 2, 3, 4, 5';

const number = fc.integer({ min: -1, max: 151 });
const condition = fc.oneof(
  number.map((n) => `id = ${n}`),
  number.map((n) => `${n}::bigint = id AND few IS NOT NULL`),
  number.map((n) => `few = 0 AND id = ${n} + 0.0`),
  number.map((n) => `price = ${n / 8}`),
  number.map((n) => `day = DATE '2024-01-01' + ${n} AND note LIKE '%1%'`),
  fc.constantFrom('id = NULL', 'id = 3000000000', 'few = 0 AND id < 9', 'id = few'),
);
const write = fc.oneof(
  condition.map((where) => `DELETE FROM t WHERE ${where}`),
  condition.map((where) => `UPDATE t SET id = id + 1, price = price * 1.005, note = note || few WHERE ${where}`),
  condition.map((where) => `UPDATE t SET few = 20000 * few * 2 WHERE ${where}`),
  condition.map((where) => `INSERT INTO t (id, note) SELECT id, upper(note) FROM t WHERE ${where}`),
  number.map((n) => `INSERT INTO t VALUES (${n}, NULL, 1.005, '2024-02-01', NULL), (0, 1, ${n}, NULL, '')`),
);

test('a write that is interpreted does what its plan does', async () => {
  const [quick, planned] = await Promise.all([1, 2].map(() => openDatabase('', { cellRows: 64, partitions: 2 })));
  const outcome = (result) =>
    result.then(
      ({ rowCount }) => rowCount,
      ({ code }) => code,
    );
  await fc.assert(
    fc.asyncProperty(fc.array(write, { minLength: 10 }), async (writes) => {
      for (const db of [quick, planned]) await db.query(`DROP TABLE IF EXISTS t; ${TABLE}`);
      for (const sql of writes) {
        expect(await outcome(quick.query(sql)), sql).toBe(await outcome(planned.query(sql, [], { profile: true })));
      }
      expect((await quick.query(ROWS)).toText()).toEqual((await planned.query(ROWS)).toText());
    }),
    { seed: 1, numRuns: 12 },
  );
});

test.each([
  ['INSERT INTO t (id) VALUES (1), (2)', false],
  ['DELETE FROM t WHERE id = 7', false],
  ['UPDATE t SET note = NULL WHERE few = 1', true],
  ['DELETE FROM t WHERE id = (SELECT max(id) FROM t)', true],
  [`DELETE FROM t WHERE note = 'note 7'`, true],
])('%s needs a plan: %s', async (sql, isPlanned) => {
  const db = await openDatabase(TABLE);
  expect((await db.query(sql)).plan !== undefined).toBe(isPlanned);
});
