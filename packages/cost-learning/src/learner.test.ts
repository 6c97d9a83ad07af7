import { Catalog, optimize } from '@planisphere/cascades';
import { describe, expect, test } from 'vitest';
import { Learner, mlKnnModel, qError } from './index.js';

const SCHEMA =
  'CREATE TABLE t (x INTEGER, y INTEGER, z INTEGER); CREATE TABLE u (x INTEGER); CREATE TABLE v (x INTEGER)';
const catalogOf = (rows) =>
  Catalog.fromSql(SCHEMA, { t: { rows, columns: { z: { distinct: 1000, min: 0, max: 1000 } } }, u: { rows: 500 } });
const catalog = catalogOf(1_000_000);

function estimate(learner, sql, options = { catalog }) {
  const { estimatedRows, estimateSource } = optimize(sql, { ...options, estimator: learner.estimator }).root;
  return [estimatedRows, estimateSource];
}

function taught(observations, options) {
  const learner = new Learner(options);
  for (const [sql, rows] of observations) expect(learner.observe(sql, rows, { catalog })).toBe(true);
  return learner;
}

describe('the plan store', () => {
  const SQL = 'SELECT * FROM t, u WHERE t.x = u.x AND y = 1';

  test('knows a step however it is written', () => {
    const sql = 'SELECT b.x FROM u a JOIN t b ON a.x = b.x WHERE 1 = y';
    expect(estimate(taught([[SQL, 42]]), sql)).toEqual([42, 'plan store']);
  });

  test('corrects the joins that contain a known one', () => {
    const sql = 'SELECT * FROM v, t, u WHERE t.x = u.x AND y = 1 AND v.x = t.z';
    const [few, many] = [1000, 50_000].map((rows) => estimate(taught([[SQL, rows]]), sql)[0]);
    expect(many / few).toBeCloseTo(50);
  });

  test.each([
    [1_250_000, 1250],
    [900_000, 900],
  ])('follows a table to %i rows', (rows, expected) => {
    expect(estimate(taught([[SQL, 1000]]), SQL, { catalog: catalogOf(rows) })).toEqual([expected, 'plan store']);
  });

  test.each([2_000_000, 500_000])('expires when the table has %i rows', (rows) => {
    expect(estimate(taught([[SQL, 1000]]), SQL, { catalog: catalogOf(rows) })[1]).toBe('statistics');
  });

  test('drops the oldest past its capacity', () => {
    const queries = [1, 2, 3].map((value) => [`SELECT * FROM t WHERE y = ${value}`, value]);
    const learner = taught(queries, { capacity: 2, sources: ['planStore'] });
    expect(queries.map(([sql]) => estimate(learner, sql)[1])).toEqual(['statistics', 'plan store', 'plan store']);
  });

  test('learns nothing from the rows under a LIMIT', () => {
    const learner = new Learner();
    expect(learner.observe(`${SQL} LIMIT 5`, 5, { catalog })).toBe(false);
    expect(estimate(learner, SQL)[1]).toBe('statistics');
  });

  test.each([-1, NaN, Infinity, '5', undefined])('refuses %s rows', (rows) => {
    expect(() => new Learner().observe(SQL, rows, { catalog })).toThrow(/finite number that is not negative/);
  });
});

describe('neighbours', () => {
  const truth = (c) => 1_000_000 / (1 + Math.exp(c / 10));
  const late = (c) => `SELECT * FROM t WHERE x > y + ${c}`;
  const observations = [1, 7, 16, 22, 31, 38, 47, 60].map((c) => [late(c), truth(c)]);

  test.each([4, 20, 35, 52])('interpolate x > y + %i', (c) => {
    const [rows, source] = estimate(taught(observations), late(c));
    expect(source).toBe('neighbours');
    expect(qError(rows, truth(c))).toBeLessThan(1.15);
  });

  test('carry over to a conjunction with a range', () => {
    expect(qError(estimate(taught(observations), `${late(20)} AND z < 500`)[0], truth(20) / 2)).toBeLessThan(1.2);
  });

  test.each([late(5000), 'SELECT * FROM t WHERE x > z + 20'])('are too far from %s', (sql) => {
    expect(estimate(taught(observations), sql)[1]).toBe('statistics');
  });

  test('correct a filtered join', () => {
    const join = (z) => `SELECT * FROM t, u WHERE t.x = u.x AND z < ${z}`;
    const learner = taught([300, 400, 600].map((z) => [join(z), 3 * z]));
    expect(qError(estimate(learner, join(500))[0], 1500)).toBeLessThan(1.2);
  });

  test('follow a constant in a condition between tables', () => {
    const join = (c) => `SELECT * FROM t, u WHERE t.x = u.x AND t.y > u.x + ${c}`;
    const learner = taught([1, 16, 22, 31, 47].map((c) => [join(c), truth(c)]));
    expect(qError(estimate(learner, join(26))[0], truth(26))).toBeLessThan(1.15);
  });

  test('may be put to a vote by ml-knn', async () => {
    const learner = taught(observations, { model: await mlKnnModel(1) });
    expect(qError(estimate(learner, late(21))[0], truth(22))).toBeLessThan(1.1);
  });
});

describe('saved state', () => {
  const SQL = 'SELECT * FROM t WHERE x > y + 3 AND z < 70';
  const saved = taught([[SQL, 1234]]).save();

  test('loads into another learner', () => {
    const learner = new Learner();
    learner.load(saved);
    expect(estimate(learner, SQL)).toEqual([1234, 'plan store']);
    expect(learner.modelBytes).toBe(saved.length);
  });

  test.each([
    [saved.slice(0, -9), /not JSON/],
    ['null', /another kind/],
    [saved.replace('"version":1', '"version":2'), /has version 2/],
    [saved.replace('"rows":1234', '"rows":-1'), /not well formed/],
    [saved.replace('"rows":1234', '"rows":1235'), /checksum/],
  ])('that is bad changes nothing (%#)', (text, message) => {
    const learner = taught([[SQL, 7]]);
    expect(() => learner.load(text)).toThrow(message);
    expect(estimate(learner, SQL)[0]).toBe(7);
  });
});

test.each([{ sources: ['knn'] }, { capacity: 0 }, { sampleBudget: NaN }, { model: 'ml-knn' }, { sampler: {} }])(
  'the option %o is named',
  (options) => expect(() => new Learner(options)).toThrow(`the option ${Object.keys(options)[0]} must be`),
);
