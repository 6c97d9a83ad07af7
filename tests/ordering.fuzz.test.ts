/** Sorts and windows over enough rows for many batches, tasks and levels of the radix sort, beside DuckDB. */
import { Database } from '@planisphere/database';
import fc from 'fast-check';
import { afterAll, expect, test } from 'vitest';
import { Oracle } from './fuzz/oracle.js';
import { difference } from './fuzz/rows.js';

const RUNS = import.meta.env.MODE === 'fuzz' ? { numRuns: 300 } : { numRuns: 40, seed: 1 };

const SCRIPT = `CREATE TABLE t AS SELECT i, i % 3 AS few, nullif(h % 211, 5) - 100 AS near,
    (h % 97 - 40) * 46000000000007 AS far, (h % 1013 - 500) * 17000000000000 AS farther,
    CAST(nullif(h % 301, 7) - 150 AS DOUBLE PRECISION) / 8 AS x, 'kind ' || nullif(h % 7, 3) AS kind,
    CASE WHEN h % 11 > 0 THEN substring('a shared start ', 1, CAST(h % 4 * 5 AS INTEGER)) || h % 2500 END AS note
  FROM (SELECT CAST(n AS BIGINT) AS i, CAST(n AS BIGINT) * n * 48271 % 1000003 AS h FROM generate_series(1, 3000) s(n)) s`;

const column = fc.constantFrom('few', 'near', 'far', 'farther', 'x', 'kind', 'note');
const direction = fc.constantFrom('', 'DESC', 'NULLS FIRST', 'DESC NULLS LAST');
const joined = (...parts) => fc.tuple(...parts).map((texts) => texts.join(' '));
const keys = fc.array(joined(column, direction), { minLength: 1, maxLength: 3 }).map(String);
const partition = fc.array(column, { maxLength: 2 }).map((names) => (names.length > 0 ? `PARTITION BY ${names}` : ''));
const bounds = fc.constantFrom(
  'UNBOUNDED PRECEDING AND CURRENT ROW',
  'CURRENT ROW AND UNBOUNDED FOLLOWING',
  '3 PRECEDING AND 1 FOLLOWING',
  '1500 PRECEDING AND 2 PRECEDING',
  '2 FOLLOWING AND 40 FOLLOWING',
);
const exclusion = fc.constantFrom('', '', '', 'EXCLUDE CURRENT ROW', 'EXCLUDE GROUP', 'EXCLUDE TIES');
const frames = joined(bounds, exclusion);
const aggregate = joined(
  fc.constantFrom(
    'count(*)',
    'count(note)',
    'sum(near)',
    'sum(far)',
    'avg(x)',
    'min(kind)',
    'max(note)',
    'max(x)',
    'bit_xor(near)',
  ),
  fc.constantFrom('', '', 'FILTER (WHERE near > 0)'),
);
const ranking = fc.constantFrom('rank()', 'dense_rank()', 'percent_rank()', 'cume_dist()');
const byPlace = fc.constantFrom(
  'row_number()',
  'ntile(7)',
  'lag(kind)',
  "lead(note, 2, 'none')",
  'nth_value(x, 2)',
  'first_value(near)',
  'last_value(note)',
);

const windows = fc.oneof(
  fc.tuple(aggregate, partition).map(([call, by]) => `${call} OVER (${by})`),
  fc.tuple(ranking, partition, keys).map(([call, by, order]) => `${call} OVER (${by} ORDER BY ${order})`),
  fc
    .tuple(fc.oneof(aggregate, byPlace), partition, keys, frames)
    .map(([call, by, order, frame]) => `${call} OVER (${by} ORDER BY ${order}, i ROWS BETWEEN ${frame})`),
  fc
    .tuple(aggregate, partition, direction, fc.constantFrom('RANGE', 'GROUPS'), frames)
    .map(([call, by, way, unit, frame]) => `${call} OVER (${by} ORDER BY i % 700 ${way} ${unit} BETWEEN ${frame})`),
);

const db = await Database.open({ threads: 2, inlineWork: 0, cellRows: 1000 });
const oracle = await Oracle.open(SCRIPT);
await db.query(SCRIPT);
afterAll(() => (oracle.close(), db.close()));

async function agrees(sql) {
  const expected = await oracle.answer(sql);
  expect(difference((await db.query(sql)).toText(), expected.rows, expected.kinds, true), sql).toBeUndefined();
}

test('rows come in order', async () => {
  const slice = fc.constantFrom('', 'LIMIT 5', 'LIMIT 700 OFFSET 30');
  const sorts = (order, rows) => agrees(`SELECT i FROM t ORDER BY ${order}, i ${rows}`);
  await fc.assert(fc.asyncProperty(keys, slice, sorts), RUNS);
});

test('window functions give their values', async () => {
  const computes = (call) => agrees(`SELECT i, ${call} FROM t ORDER BY i`);
  await fc.assert(fc.asyncProperty(windows, computes), RUNS);
});
