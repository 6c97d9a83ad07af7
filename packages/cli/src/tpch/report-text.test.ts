import { expect, test } from 'vitest';
import { failureMessages, queryLine, summaryLines } from './report-text.js';

const right = {
  query: 1,
  firstMs: 30,
  warmMs: 10,
  rows: 1234,
  check: { status: 'ok', against: ['DuckDB'] },
  duckdb: { firstMs: 40, warmMs: 25 },
};
const wrong = {
  ...right,
  query: 2,
  check: { status: 'wrong', against: ['DuckDB'], difference: 'Q2: 3 rows in place of 4' },
};
const limit = { measure: 'rows', percent: 10 };

test('a line has both times, the speed-up, the rows and the verdict', () => {
  expect(queryLine(wrong).split(/ +/)).toEqual(['Q2', '30.0', '10.0', '40.0', '25.0', '2.50x', '1,234', 'WRONG']);
});

test('the summary adds the times and counts the right answers', () => {
  const summary = summaryLines({ settings: {}, queries: [right, wrong], loadMs: 5 }).join('\n');
  expect(summary).toMatch(/^total +60.0 +20.0 +80.0 +50.0 +2.50x\n[^]*1 of 2 answers right, checked against DuckDB/);
});

test('a wrong answer is a failure, in a stream too', () => {
  const message = 'wrong answer to Q2: 3 rows in place of 4 (DuckDB)';
  expect(failureMessages({ queries: [right] }, [], limit)).toEqual([]);
  expect(failureMessages({ queries: [right, wrong] }, [], limit)).toEqual([message]);
  expect(failureMessages({ queries: [right], throughput: wrong }, [], limit)).toEqual([message]);
});

test('the metrics are labelled as not audited, and unchecked answers are counted', () => {
  const refreshes = [
    { name: 'RF1', ms: 20 },
    { name: 'RF2', ms: 10 },
  ];
  const queries = [
    { query: 14, ms: 5 },
    { query: 2, ms: 7 },
  ];
  const check = { status: 'ok', against: ['known answers'], unchecked: 1 };
  const power = { atSize: 4000, queries, refreshes, check };
  const throughput = { atSize: 1000, elapsedMs: 9, queriesPerHour: 1000, streams: [queries], refreshes, check };
  const report = { settings: {}, queries: [right], loadMs: 5, power, throughput, qphH: { own: 2000 } };
  const summary = summaryLines(report).join('\n');
  expect(summary).toMatch(/Power test: RF1 20.0 ms, queries 12.0 ms, RF2 10.0 ms; 1 answer ok, and 1 on changed/);
  expect(summary).toMatch(/not audited\nPower@Size +4,000\nThroughput@Size +1,000\nQphH@Size +2,000/);
  expect(failureMessages({ ...report, power: wrong }, [], limit)).toHaveLength(1);
});
