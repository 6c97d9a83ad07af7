import { expect, test } from 'vitest';
import { referencedTables } from './referenced-tables.js';

test.each([
  ['SELECT 1 FROM a JOIN shop.b ON true, public.A', ['a', 'shop.b']],
  ['SELECT (TABLE a) FROM generate_series(1, (TABLE b)) WHERE 1 IN (TABLE c) LIMIT (TABLE d)', ['a', 'b', 'c', 'd']],
  ['WITH a AS (TABLE a), b AS (TABLE A UNION TABLE c), c AS (TABLE b) TABLE c', ['a', 'c']],
  ['WITH RECURSIVE a AS (TABLE b UNION TABLE a), b AS (TABLE c) TABLE a', ['c']],
  ['SELECT * FROM (WITH a AS (SELECT 1) TABLE a) s, b, (WITH c AS (SELECT 1) TABLE public.c) t', ['b', 'c']],
])('%s', (sql, expected) => {
  expect(referencedTables(sql).sort()).toEqual(expected);
});

test('takes only a query', () => {
  expect(() => referencedTables('DROP TABLE a')).toThrow('expected a query (line 1, column 1)');
});
