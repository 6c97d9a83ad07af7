import { expect, test } from 'vitest';
import { percentilesOf } from './percentiles.js';
import { rankCorrelation } from './rank-correlation.js';

test('percentiles interpolate, and sort as numbers', () => {
  expect(percentilesOf([100, 9, 0])).toMatchObject({ count: 3, p50: 9, p90: expect.closeTo(81.8), max: 100 });
  expect(percentilesOf([])).toBeUndefined();
});

test.each([
  [[1, 2, 3], [10, 200, 3000], 1],
  [[1, 2, 3], [Infinity, 5, 1], -1],
  [[1, 2, 3, 4, 5], [5, 6, 7, 8, 7], 0.8208],
  [[1, 2, 3, 4], [1, 2, Infinity, Infinity], 0.9487],
  [[7, 7, 7], [1, 2, 3], 0],
])('the rank correlation of %j with %j is %d', (predictions, outcomes, expected) => {
  expect(rankCorrelation(predictions, outcomes)).toBeCloseTo(expected, 4);
});

test('equal outcomes have no rank correlation', () => {
  expect(rankCorrelation([1, 2], [3, 3])).toBeUndefined();
});
