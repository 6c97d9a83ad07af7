import { describe, expect, test } from 'vitest';
import { openStore } from '../../test/test-store.js';
import { isUniqueByOrder } from './sorted-keys.js';

const range = (length, row) => Array.from({ length }, (_, i) => row(i));
const INTEGERS = [{ kind: 'integer' }, { kind: 'integer' }];

describe.each([
  ['ascending', (i) => [Math.floor(i / 500), i % 500], true],
  ['sorted on the first column', (i) => [i >> 2, (7 * i) % 4], true],
  ['sorted on the second column', (i) => [(7 * i) % 4, i >> 2], true],
  ['in long unordered runs', (i) => [Math.floor(i / 500), -i], false],
  ['shuffled', (i) => [(7919 * i) % 10_007, -i], false],
])('10,000 keys that are %s', (_, keyOf, provable) => {
  const rows = range(10_000, keyOf);
  const open = () =>
    openStore('CREATE TABLE t (a INTEGER, b INTEGER, CONSTRAINT k PRIMARY KEY (a, b))', { cellRows: 1001 });

  test(provable ? 'need no hash table' : 'are hashed', async () => {
    const db = await open();
    expect(await db.insert('t', rows)).toBe(10_000);
    const [cells] = (await db.version('t')).partitions;
    expect(isUniqueByOrder({ cells, columns: [0, 1] }, INTEGERS)).toBe(provable);
  });

  test.each([1, 1001, 9999])('are refused if row %i repeats the one before, in bulk or later', async (place) => {
    const db = await open();
    const message = `duplicate key (a, b)=(${rows[place - 1].join(', ')}) violates primary key "k" of table "t"`;
    await expect(db.insert('t', rows.with(place, rows[place - 1]))).rejects.toThrow(message);
    await db.insert('t', rows);
    await expect(db.insert('t', [rows[place - 1]])).rejects.toThrow(message);
  });
});

test.each([
  ['DOUBLE PRECISION', [0, 1.5], -0],
  ['DOUBLE PRECISION', [NaN, 1], NaN],
  ['BIGINT', [2n ** 60n, 2n ** 60n + 1n, 2 ** 40], 2 ** 40],
  ['BIGINT', [2n ** 60n, 2n ** 60n + 1n], 2n ** 60n],
  ['INTERVAL', [{ months: 0, days: 1, micros: 0 }], { months: 0, days: 0, micros: 86_400e6 }],
  ['TEXT', range(3000, String), '2999'],
  ['BOOLEAN', [true, null, null], true],
])('equal %s keys collide in any encoding', async (type, stored, repeated) => {
  const db = await openStore(`CREATE TABLE t (a ${type} UNIQUE)`);
  await db.insert(
    't',
    stored.map((value) => [value]),
  );
  await expect(db.insert('t', [[repeated]])).rejects.toThrow('duplicate key');
});

test('foreign keys hold in bulk, in both directions', async () => {
  const db = await openStore(
    'CREATE TABLE p (a TEXT PRIMARY KEY); CREATE TABLE c (a TEXT, CONSTRAINT f FOREIGN KEY (a) REFERENCES p)',
  );
  await db.insert(
    'p',
    range(10_000, (i) => [`k${i}`]),
  );
  await expect(
    db.insert(
      'c',
      range(10_001, (i) => [`k${i}`]),
    ),
  ).rejects.toThrow('key (a)=(k10000) is not in table "p", which violates foreign key "f" of table "c"');
  await db.insert(
    'c',
    range(5000, () => ['k9999']),
  );
  await expect(db.delete('p', () => true)).rejects.toThrow('key (a)=(k9999) of table "p" is still referenced');
  expect(await db.delete('p', ([a]) => a !== 'k9999')).toBe(9999);
});

test('rows may refer to themselves and to each other, and go together', async () => {
  const db = await openStore('CREATE TABLE t (id INTEGER PRIMARY KEY, boss INTEGER REFERENCES t)');
  await db.insert('t', [
    [1, 1],
    [2, 3],
    [3, 2],
  ]);
  await expect(db.delete('t', ([id]) => id === 2)).rejects.toThrow('still referenced');
  expect(await db.delete('t', ([id]) => id === 1)).toBe(1);
  expect(await db.delete('t', () => true)).toBe(2);
});

test('a key that is not enforced is not checked', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER, PRIMARY KEY (a) NOT ENFORCED)');
  expect(await db.insert('t', [[1], [1]])).toBe(2);
});
