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
