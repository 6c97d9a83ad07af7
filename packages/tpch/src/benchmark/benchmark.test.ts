import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { Database } from '@planisphere/database';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeTables } from '../generator/write-tables.js';
import { QUERY_NUMBERS, tpchQuery } from '../queries/query.js';
import { compareWithBaseline, toBaseline } from './baseline.js';
import { checkRuns } from './check.js';
import { scaleFactorOfData } from './data-folder.js';
import { leastStreams, powerAtSize } from './metrics.js';
import { timingOf } from './report.js';
import { runBenchmark } from './run-benchmark.js';

async function benchmark(options, settings = {}) {
  const db = await Database.open({ threads: 2, ...settings });
  try {
    return await runBenchmark(db, { scaleFactor: 0.01, runs: 1, ...options });
  } finally {
    await db.close();
  }
}

const checksOf = (report) => report.queries.map(({ check }) => check);

describe('runBenchmark', () => {
  test.each([1, 4])('gets the 22 known answers on %i partitions', async (partitions) => {
    const report = await benchmark({}, { partitions });
    expect(checksOf(report)).toEqual(QUERY_NUMBERS.map(() => ({ status: 'ok', against: ['known answers'] })));
  });

  test('agrees with DuckDB on drawn parameters, in concurrent streams too', async () => {
    const report = await benchmark({ scaleFactor: 0.02, seed: 7, compare: true, streams: 2 });
    expect(checksOf(report)).toEqual(QUERY_NUMBERS.map(() => ({ status: 'ok', against: ['DuckDB'] })));
    expect(report.throughput.check).toEqual({ status: 'ok', against: ['DuckDB'] });
    expect(report.throughput.streams.map((stream) => [stream[0].query, stream.length])).toEqual([
      [21, 22],
      [6, 22],
    ]);
  });

  test('runs the power and throughput tests with refreshes, and undoes those when it reuses the tables', async () => {
    const db = await Database.open({ threads: 2 });
    onTestFinished(() => db.close());
    const options = { scaleFactor: 0.01, runs: 1 };
    const { power, throughput, qphH, reused } = await runBenchmark(db, { ...options, refresh: true, compare: true });
    expect([reused, power.queries[0].query, power.check.status, power.check.unchecked]).toEqual([
      false,
      14,
      'ok',
      undefined,
    ]);
    expect([throughput.streams.length, throughput.check.status, throughput.check.unchecked]).toEqual([2, 'ok', 38]);
    expect(throughput.refreshes.map(({ name }) => name)).toEqual(['RF1', 'RF2', 'RF1', 'RF2']);
    expect(qphH.own ** 2 / (power.atSize * throughput.atSize)).toBeCloseTo(1);
    expect((await db.query('SELECT count(*), min(o_orderkey) FROM orders')).rows()).toEqual([[15_000, 9]]);
    const again = await runBenchmark(db, { ...options, queries: [1, 13] });
    expect([again.reused, ...checksOf(again).map(({ status }) => status)]).toEqual([true, 'ok', 'ok']);
    await expect(runBenchmark(db, { scaleFactor: 0.02 })).rejects.toThrow('scale factor 0.01, not 0.02');
  });

  test.each(['parquet', 'tbl'])('gets known answers from %s files in place', async (format) => {
    const data = mkdtempSync(join(tmpdir(), 'planisphere-data-'));
    onTestFinished(() => rmSync(data, { recursive: true }));
    await writeTables({ scaleFactor: 0.01, format, folder: data, threads: 1 });
    const path = join(data, 'database');
    const report = await benchmark({ data, queries: [9] }, { threads: 1, path });
    expect([report.settings.files, ...checksOf(report)]).toEqual([
      format,
      { status: 'ok', against: ['known answers'] },
    ]);
    const db = await Database.open({ threads: 1, path });
    onTestFinished(() => db.close());
    expect((await db.query('SHOW TABLES')).rows()).toEqual([]);
    expect(await scaleFactorOfData(db, data)).toBe(0.01);
    rmSync(join(data, `part.${format}`));
    await expect(benchmark({ data })).rejects.toThrow(`part.${format}`);
  });

  test('reports every run, and the same plans and row counts each time', async () => {
    const options = { scaleFactor: 0.002, queries: [3, 6], runs: 3 };
    const [first, second] = [await benchmark(options), await benchmark(options)];
    const [query] = first.queries;
    expect([query.runsMs.length, query.planningMs.length, query.check.status]).toEqual([3, 3, 'not checked']);
    expect(query.intermediateRows).toBeGreaterThan(query.rows);
    const baseline = toBaseline(JSON.parse(JSON.stringify(first)), second.settings, options.queries);
    expect(compareWithBaseline(second.queries, baseline, { measure: 'rows', percent: 0 })).toMatchObject([
      { query: 3, planChanged: false, regressed: false },
      { query: 6, planChanged: false, regressed: false },
    ]);
  });

  test.each([{ runs: 0 }, { streams: 1.5 }, { queries: [] }, { queries: [0] }, { refresh: true, queries: [1] }])(
    'refuses %j',
    async (options) => {
      await expect(benchmark(options)).rejects.toMatchObject({ code: 'INVALID_ARGUMENT' });
    },
  );
});

test('one wrong run among right ones is a wrong answer', () => {
  const runOf = (revenue) => ({ milliseconds: 1, readAnswer: () => ({ rows: [[revenue]], inexact: [false] }) });
  const check = (...revenues) => checkRuns(tpchQuery(6), revenues.map(runOf), undefined, { scaleFactor: 1 }).status;
  expect([check('123141078.2283'), check('123141078.2283', '123141078.2284')]).toEqual(['ok', 'wrong']);
});

test.each([
  [[9], undefined],
  [[9, 1, 5, 2], 2],
  [[9, 1, 2], 1.5],
])('the warm time of %j is %s', (runsMs, warmMs) => {
  expect(timingOf(runsMs)).toEqual({ runsMs, firstMs: 9, warmMs });
});

test('Power@Size is a geometric mean, in which no query counts as under a thousandth of the slowest', () => {
  expect(powerAtSize([500, 2000], [250, 4000], 10)).toBeCloseTo(36_000);
  expect(powerAtSize([0.001, 100_000], [100, 1000], 1)).toBeCloseTo(3600);
});

test('the streams grow with the scale factor', () => {
  expect([0.1, 1, 10, 30, 100, 1000].map(leastStreams)).toEqual([2, 2, 3, 4, 5, 7]);
});

describe('a baseline', () => {
  const settings = { scaleFactor: 1, partitions: 1 };
  const query = { query: 1, planDigest: 'a', intermediateRows: 100, firstMs: 50, warmMs: 10 };
  const report = { version: 1, settings, queries: [query] };

  test.each([
    ['rows', { intermediateRows: 110, warmMs: 99 }, { regressed: false, planChanged: false }],
    ['rows', { intermediateRows: 111, planDigest: 'b' }, { regressed: true, planChanged: true }],
    ['time', { intermediateRows: 999, firstMs: 99 }, { regressed: false }],
    ['time', { warmMs: 12 }, { regressed: true, before: 10, after: 12 }],
  ])('on %s takes %j as %j', (measure, change, outcome) => {
    expect(compareWithBaseline([{ ...query, ...change }], report, { measure, percent: 10 })).toMatchObject([outcome]);
  });

  test.each([
    [[], 'is not a benchmark report'],
    [{ ...report, version: 2 }, 'has version 2'],
    [{ ...report, queries: [{ query: 1 }] }, 'lacks'],
    [{ ...report, settings: { ...settings, seed: 3 } }, 'has seed 3, and this run unset'],
    [{ ...report, queries: [] }, 'no figures for Q1'],
  ])('of %j is refused', (json, message) => {
    expect(() => toBaseline(json, settings, [1])).toThrow(message);
  });
});
