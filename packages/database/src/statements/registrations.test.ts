import { tableFromArrays } from 'apache-arrow';
import { afterAll, expect, test } from 'vitest';
import { Database } from '../index.js';

const db = await Database.open({ threads: 1 });
afterAll(() => db.close());

async function registered(source) {
  await db.register('t', source);
  const result = await db.query('SELECT * FROM t');
  return [result.columns.map(({ name, type }) => `${name} ${type}`).join(', '), ...result.toText()];
}

test('typed arrays keep their types, and are copied', async () => {
  const a = Int32Array.of(1, -2);
  const source = {
    a,
    b: BigInt64Array.of(-(2n ** 63n), 5n),
    c: Float32Array.of(0.5, NaN),
    d: Uint32Array.of(2 ** 32 - 1, 0),
    e: ['x', null],
  };
  expect(await registered(source)).toEqual([
    'a INTEGER, b BIGINT, c REAL, d BIGINT, e TEXT',
    ['1', '-9223372036854775808', '0.5', '4294967295', 'x'],
    ['-2', '5', 'NaN', '0', null],
  ]);
  a[0] = 9;
  expect((await db.query('SELECT max(a) FROM t')).rows()).toEqual([[1]]);
});

test('objects get the types that hold all their values', async () => {
  const rows = [
    { id: 1, price: 2, 'a "b"': true, at: new Date(0) },
    { id: 2 ** 40, price: 2.5, tags: ['x', { y: 1 }], raw: Uint8Array.of(255) },
  ];
  expect(await registered(rows)).toEqual([
    'id BIGINT, price DOUBLE, a "b" BOOLEAN, at TIMESTAMPTZ, tags TEXT, raw BYTEA',
    ['1', '2', 't', '1970-01-01 00:00:00+00', null, null],
    ['1099511627776', '2.5', null, null, '["x",{"y":1}]', '\\xff'],
  ]);
});

test('an Arrow table comes back as it went out, also when sliced', async () => {
  const result = await db.query(`
    SELECT n % 3 = 0 AS a, nullif(n, 12)::smallint AS b, n * 1e-2::decimal(30, 2) AS c, nullif('é' || n, 'é14') AS d,
      DATE '1969-12-25' + n AS e, TIMESTAMP '0100-01-01' + n * INTERVAL '1 hour' AS f, n * INTERVAL '1 mon 1 sec' AS g, '\\xff00'::bytea AS h
    FROM generate_series(1, 30) n`);
  const [heading, ...rows] = await registered(result.toArrow().slice(11, 23));
  expect(heading).toBe(result.columns.map(({ name, type }) => `${name} ${type}`).join(', '));
  expect(rows).toEqual(result.toText(11, 23));
  expect(await registered(tableFromArrays({ k: ['a', null, 'a'] }))).toEqual(['k TEXT', ['a'], [null], ['a']]);
});

test('later statements wait for it, and it replaces no table that SQL made', async () => {
  db.register('big', { n: new Int32Array(70_000).fill(1) });
  expect((await db.query('SELECT sum(n) FROM big')).rows()).toEqual([[70_000]]);
  await db.query('CREATE TABLE mine (a INTEGER)');
  await expect(db.register('mine', [{ a: 1 }])).rejects.toMatchObject({ code: 'ALREADY_EXISTS' });
});

test.each([
  [[{ a: 1 }, { a: 'x' }], /column "a", row 1: it is of another type/],
  [{ a: [0.5, 2n ** 60n + 1n] }, /row 1: .* would lose digits/],
  [{ a: [new Map()] }, /a Map has no SQL type/],
  [{ a: [1], b: [1, 2] }, /column "b" has 2 values/],
  [{ a: 1 }, /not an array/],
  [[[1]], /row 0 is not an object/],
  [[], /no columns/],
  ['rows', /must be an Arrow table/],
])('refuses %o', async (source, message) => {
  await expect(db.register('t', source)).rejects.toThrow(message);
});

test('a nested value loses nothing on its way to JSON', async () => {
  expect(await registered([{ a: { id: 2n ** 63n, xs: [NaN, 1] } }])).toEqual([
    'a TEXT',
    ['{"id":"9223372036854775808","xs":["NaN",1]}'],
  ]);
  await expect(registered([{ a: { tags: new Set(['x']) } }])).rejects.toThrow('column "a", row 0: a Set');
});
