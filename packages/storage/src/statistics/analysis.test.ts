import { expect, test } from 'vitest';
import { openStore } from '../../test/test-store.js';
import { mixBits } from '../tables/row-hashes.js';
import { DistinctSketch } from './sketch.js';

const range = (length, row) => Array.from({ length }, (_, i) => row(i));
const expectNear = (actual, expected, share) => expect(Math.abs(actual / expected - 1)).toBeLessThan(share);

test.each([10, 1000, 45_000, 70_000, 2_000_000])('the sketch counts %i values to within 3%%', (count) => {
  const [sketch, positions] = [new DistinctSketch(), new Int32Array(count).map((_, i) => i)];
  sketch.add(positions.map(mixBits), positions);
  sketch.add(positions.map(mixBits), positions);
  expectNear(sketch.estimate(), count, 0.03);
});

test('a small table is described exactly, in JSON', async () => {
  const db = await openStore('CREATE TABLE t (d DATE, n DECIMAL(5,2), x DOUBLE PRECISION, "__proto__" TEXT)');
  await db.insert('t', [
    [0, 150, NaN, 'b'],
    [1, 150, 1, null],
    [1, -5, 1, 'a'],
    [365, null, 1, 'b'],
  ]);
  const statistics = await db.statistics('t');
  expect(JSON.parse(JSON.stringify(statistics))).toEqual(statistics);
  const { d, n, x } = statistics.columns;
  expect(d).toMatchObject({ distinct: 3, nullFraction: 0, min: '1970-01-01', max: '1971-01-01', sorted: true });
  expect(n).toMatchObject({ distinct: 2, nullFraction: 0.25, min: '-0.05', max: '1.50', sorted: false });
  expect(n.mostCommon).toEqual([
    { value: '1.50', fraction: 0.5 },
    { value: '-0.05', fraction: 0.25 },
  ]);
  expect(x.max).toBe('NaN');
  expect(Object.entries(statistics.columns)[3]).toMatchObject(['__proto__', { min: 'a', max: 'b' }]);
});

test('a large table is analyzed on the workers before its write ends', async () => {
  const db = await openStore('CREATE TABLE t (id INTEGER, skewed INTEGER, name TEXT, sparse BIGINT)', {
    inlineWork: 1000,
    sampleRows: 20_000,
  });
  await db.insert(
    't',
    range(100_000, (i) => [i, i % 10 < 3 ? -1 : i, i % 5 === 0 ? null : `name ${i}`, (i % 30_000) * 2 ** 30]),
  );
  expect((await db.version('t')).analysis.sample().rowCount).toBe(20_000);
  const { id, skewed, name, sparse } = (await db.statistics('t')).columns;
  expect(id).toMatchObject({ distinct: 100_000, min: 0, max: 99_999, sorted: true, mostCommon: [] });
  expectNear(id.histogram[id.histogram.length >> 1], 50_000, 0.01);
  expect(skewed).toMatchObject({ distinct: 70_001, mostCommon: [{ value: -1 }] });
  expectNear(skewed.mostCommon[0].fraction, 0.3, 0.05);
  expectNear(name.nullFraction, 0.2, 1e-9);
  expectNear(name.distinct, 80_000, 0.03);
  expectNear(sparse.distinct, 30_000, 0.03);
  await db.runtime.close();
});

test('rows, bounds and order are exact after every write, and the rest follows', async () => {
  const db = await openStore('CREATE TABLE t (a INTEGER, b INTEGER)');
  await db.insert(
    't',
    range(1000, (i) => [i, 0]),
  );
  expect(await db.statistics('t')).toBe(await db.statistics('t'));
  await db.insert('t', [[5000, 0]]);
  expect(await db.statistics('t')).toMatchObject({
    rows: 1001,
    columns: { a: { max: 5000, distinct: 1001, sorted: true } },
  });
  await db.insert('t', [[7, 0]]);
  expect((await db.statistics('t')).columns.a.sorted).toBe(false);
  await db.update(
    't',
    ([a]) => a >= 500,
    1,
    () => null,
  );
  expect((await db.statistics('t')).columns.b.nullFraction).toBe(0.5);
});
