import { describe, expect, test } from 'vitest';
import { difference, digestOf } from './digest.js';
import { QUERY_NUMBERS, tpchQuery } from './query.js';
import { streamOrder } from './stream-order.js';

const QGEN_AT_SEED_101000000 = [
  '96',
  '28|STEEL|MIDDLE EAST',
  'BUILDING|1995-03-31',
  '1997-09-01',
  'MIDDLE EAST|1994-01-01',
  '1994-01-01|0.05|25',
  'IRAN|UNITED STATES',
  'UNITED STATES|AMERICA|MEDIUM BRUSHED STEEL',
  'lime',
  '1994-09-01',
  'KENYA|0.0001000000',
  'SHIP|AIR|1993-01-01',
  'special|packages',
  '1993-09-01',
  '1995-07-01',
  'Brand#45|ECONOMY BURNISHED|50|22|48|47|49|3|30|5',
  'Brand#54|WRAP DRUM',
  '314',
  'Brand#53|Brand#55|Brand#55|6|20|22',
  'ivory|1997-01-01|UNITED KINGDOM',
  'UNITED KINGDOM',
  '33|34|10|24|11|18|16',
];

describe('parameters', () => {
  test('are those that qgen draws', () => {
    const drawn = QUERY_NUMBERS.map((number) => tpchQuery(number, { seed: 101_000_000 }).parameters.join('|'));
    expect(drawn).toEqual(QGEN_AT_SEED_101000000);
  });

  test.each([
    [{ scaleFactor: 0.01 }, '0.0001000000'],
    [{ scaleFactor: 0.01, seed: 1 }, '0.0100000000'],
    [{ scaleFactor: 10 }, '0.0000100000'],
  ])("Q11's fraction with %j is %s", (options, fraction) => {
    expect(tpchQuery(11, options).sql).toContain(`* ${fraction}\n`);
  });

  test.each([
    [23, {}, 'no query 23'],
    [23, { seed: 1 }, 'no query 23'],
    [7, { seed: 0 }, 'The seed must be'],
    [7, { seed: 2 ** 31 - 1 }, 'The seed must be'],
  ])('query %i with %j is refused', (number, options, message) => {
    expect(() => tpchQuery(number, options)).toThrow(message);
  });
});

test('every stream runs every query once', () => {
  for (let stream = 0; stream < 50; stream++)
    expect(streamOrder(stream).toSorted((a, b) => a - b)).toEqual(QUERY_NUMBERS);
});

describe('digests', () => {
  /** Rows are written as `a 1, b 2`. */
  function compare(actual, expected, { inexact = [false, false], ...definition }) {
    const digest = (text) => {
      const rows = text.split(', ').map((row) => row.split(' ').map((value) => (value === 'NULL' ? null : value)));
      return digestOf({ rows, inexact }, definition);
    };
    return difference(digest(actual), digest(expected));
  }
  const doubles = { inexact: [false, true] };

  test.each([
    ['trailing zeros', 'a 1.50, b 20.00', 'a 1.5, b 20', {}],
    ['the last bits of a double', 'a 0.30000000000000004', 'a 0.29999999999999993', doubles],
    ['the order of tied rows', 'a 2, b 2, c 1', 'b 2, a 2, c 1', { tiesOn: [1] }],
    ['which tied rows a limit keeps', 'a 2, b 1', 'a 2, c 1', { tiesOn: [1], limit: 2 }],
  ])('ignore %s', (_, actual, expected, options) => {
    expect(compare(actual, expected, options)).toBeUndefined();
  });

  test.each([
    ['a missing row', 'a 1', 'a 1, b 2', {}],
    ['a cent', 'a 56586554400.73', 'a 56586554400.74', {}],
    ['a factor of ten', 'a 10', 'a 100', {}],
    ['a different double', 'a 0.0500001', 'a 0.05', doubles],
    ['NaN', 'a NaN', 'a 0.05', doubles],
    ['NULL for zero', 'a NULL', 'a 0', doubles],
    ['rows out of order', 'a 1, b 2', 'b 2, a 1', { tiesOn: [1] }],
    ['a wrong last row under the limit', 'a 2, b 1', 'a 2, c 1', { tiesOn: [1], limit: 3 }],
    ['a wrong sort key at the limit', 'a 2, b 1', 'a 2, b 0', { tiesOn: [1], limit: 2 }],
  ])('notice %s', (_, actual, expected, options) => {
    expect(compare(actual, expected, options)).toBeTypeOf('string');
  });
});
