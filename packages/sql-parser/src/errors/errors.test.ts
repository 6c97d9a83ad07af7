import { describe, expect, test } from 'vitest';
import {
  locateError,
  MAX_NESTING,
  MAX_STATEMENT_LENGTH,
  MAX_TREE_HEIGHT,
  parse,
  PlanisphereError,
  print,
  relocateError,
  suggest,
} from '../index.js';

function errorOf(sql) {
  try {
    parse(sql);
  } catch (error) {
    return error;
  }
  throw new Error(`accepted: ${sql}`);
}

test('an error shows the line, a caret and a suggestion', () => {
  const error = errorOf('SELECT a\r\n\tFORM t');
  expect(error).toMatchObject({
    code: 'SYNTAX_ERROR',
    suggestion: 'FROM',
    position: { offset: 11, line: 2, column: 2 },
  });
  expect(error.message).toBe('syntax error at "FORM" (line 2, column 2)\n   FORM t\n   ^^^^\nDid you mean "FROM"?');
});

test("a statement's error can be located in its script", () => {
  const { message } = relocateError(errorOf('SELECT )'), 'SHOW x;\n SELECT );', 9);
  expect(message).toBe('syntax error at ")": expected an expression (line 2, column 9)\n   SELECT );\n          ^');
});

test('a long line is clipped around the fault', () => {
  const [, line, caret] = errorOf(`SELECT ${'1, '.repeat(500)}) ${'x'.repeat(500)}`).message.split('\n');
  expect(line.length).toBeLessThan(140);
  expect(line[caret.indexOf('^')]).toBe(')');
});

test('locateError leaves alone what it cannot or need not locate', () => {
  for (const error of [new TypeError('x'), new PlanisphereError('CLOSED', 'x'), errorOf('x')]) {
    expect(locateError(error, 'SELECT 1')).toBe(error);
  }
});

test.each([
  ['SELEC 1', 'SELECT'],
  ['SELECT * FORM t', 'FROM'],
  ['SELECT a FROM t WERE a = 1', 'WHERE'],
  ['SELECT a FROM t GROPU BY a', 'GROUP'],
  ['SELECT a FROM t ORDER BY a DECS', 'DESC'],
  ['SELECT 1 FROM a LEFT JION b ON c', 'JOIN'],
  ['CREATE TABEL t (a int)', 'TABLE'],
  ['SELECT DISTINT a, b c d', undefined],
  ['SELECT a b c', undefined],
])('%s suggests %s', (sql, keyword) => {
  expect(errorOf(sql).suggestion).toBe(keyword);
});

test('suggest takes the nearest name, if any is near', () => {
  expect(suggest('L_SHIPDAET', ['l_shipmode', 'l_shipdate'])).toBe('l_shipdate');
  expect(suggest('x', ['a', 'b'])).toBeUndefined();
});

test.each([
  ['', 'holds no statement'],
  ['SELECT 1; SELECT 2', 'only one statement'],
  ['SELECT 1 +', 'the end of the statement: expected an expression'],
  ['SELECT (1', 'expected ")"'],
  ["SELECT 'a", 'unterminated string'],
  ['SELECT "a', 'unterminated quoted name'],
  ['SELECT 1 /*', 'unterminated comment'],
  ['SELECT ""', 'cannot be empty'],
  ['SELECT 12ab', 'malformed number'],
  ['SELECT 1__0', 'malformed number'],
  ['SELECT `a`', 'quoted with "'],
  ['SELECT ?', '$1, $2'],
  ['SELECT $0', 'numbered from $1'],
  [String.raw`SELECT E'\xff'`, 'no character'],
  [String.raw`SELECT E'\ud800'`, 'no character'],
  ['SELECT 1 < 2 < 3', 'between comparisons'],
  ['SELECT 1 FROM a JOIN b', 'ON or USING'],
  ['SELECT 1 FROM (a)', 'expected JOIN'],
  ['CREATE TABLE t (order int)', 'reserved word'],
  ['CREATE TABLE t (a int NULL NOT NULL)', 'both NULL and NOT NULL'],
  ['UPDATE t SET (a, b) = (1, 2, 3)', 'number of values'],
  ["SELECT INTERVAL '1' DAY TO YEAR", 'HOUR or MINUTE or SECOND'],
])('%j is a syntax error: %s', (sql, message) => {
  expect(errorOf(sql)).toMatchObject({ code: 'SYNTAX_ERROR', message: expect.stringContaining(message) });
});

test.each([
  ['MERGE INTO t USING u ON a', 'MERGE'],
  ['CREATE OR REPLACE FUNCTION f()', 'CREATE OR REPLACE FUNCTION'],
  ['CREATE MATERIALIZED VIEW v AS SELECT 1', 'CREATE MATERIALIZED VIEW'],
  ['ALTER TABLE t DROP COLUMN a', 'ALTER TABLE other than ADD CONSTRAINT, SET DISTRIBUTED and changes of partitions'],
  ['ALTER DATABASE shop SET timezone = 0', 'ALTER DATABASE other than SET PARTITIONS'],
  ['ALTER SEQUENCE s RESTART', 'ALTER SEQUENCE'],
  ['BEGIN ISOLATION LEVEL SERIALIZABLE', 'serializable isolation'],
  ['ALTER TABLE t ADD a int', 'ALTER TABLE ... ADD COLUMN'],
  ['CREATE TABLE t (a int REFERENCES u ON DELETE CASCADE)', 'ON DELETE CASCADE'],
  ['CREATE TABLE t (a int GENERATED ALWAYS AS (1) STORED)', 'a generated column'],
  ['CREATE TABLE t (a int GENERATED ALWAYS AS IDENTITY (START 5))', 'a sequence option'],
  ['CREATE TABLE t (a text COLLATE "de_DE")', 'a collation other than "C"'],
  ['CREATE TABLE t (a int, b int) PARTITION BY RANGE (a, b)', 'partitioning by anything but one column'],
  ['CREATE TABLE p PARTITION OF t DEFAULT PARTITION BY LIST (b)', 'partitioning a partition'],
  ['CREATE TABLE t (LIKE u)', 'CREATE TABLE ... LIKE'],
  ['ALTER TABLE t ADD CHECK (a) NOT VALID', 'NOT VALID'],
  ['INSERT INTO t VALUES (1) ON CONFLICT DO NOTHING', 'ON CONFLICT'],
  ['COPY t FROM stdin', 'COPY with anything but a file'],
  ['SELECT * FROM t FOR UPDATE', 'FOR UPDATE'],
  ['SELECT a INTO u FROM t', 'SELECT INTO'],
  ['SELECT * FROM t TABLESAMPLE SYSTEM (1)', 'TABLESAMPLE'],
  ['SELECT a[1]', 'an array subscript'],
  ["SELECT a ->> 'b'", '->>'],
  ['SELECT a FROM t GROUP BY ALL', 'GROUP BY ALL'],
  ['WITH d AS (DELETE FROM t) SELECT 1', 'changing data inside WITH'],
  ['SELECT lag(a) IGNORE NULLS OVER ()', 'IGNORE NULLS'],
  ['SELECT other.f()', 'a function in another schema'],
])('%s is unsupported', (sql, feature) => {
  const { code, message } = errorOf(sql);
  expect([code, message.split(' (line')[0]]).toEqual(['UNSUPPORTED', `${feature} is not supported`]);
});

describe('limits', () => {
  const chain = (length, item, separator) => Array(length).fill(item).join(separator);
  const nest = (depth, open, inside, close) => open.repeat(depth) + inside + close.repeat(depth);
  const NESTED = {
    parentheses: (depth) => `SELECT ${nest(depth, '(', '1', ')')}`,
    calls: (depth) => `SELECT ${nest(depth, 'f(', '1', ')')}`,
    windows: (depth) => `SELECT ${nest(depth >> 1, 'f() OVER (ROWS BETWEEN ', '1', ' PRECEDING AND CURRENT ROW)')}`,
    negations: (depth) => `SELECT ${nest(depth, 'NOT ', 'a', '')}`,
    cases: (depth) => `SELECT ${nest(depth, 'CASE WHEN a THEN ', '1', ' END')}`,
    queries: (depth) => nest(depth, '(', 'SELECT 1', ')'),
    subqueries: (depth) => nest(depth >> 1, 'SELECT a NOT IN (', 'SELECT 1', ')'),
    'derived tables': (depth) => nest(depth >> 1, 'SELECT a FROM (', 'SELECT 1', ') s'),
    'grouping sets': (depth) => `SELECT 1 GROUP BY ${nest(depth, 'GROUPING SETS (', 'a', ')')}`,
    joins: (depth) => `SELECT 1 FROM ${nest(depth, 'a JOIN ', 'b', ' ON c')}`,
  };
  const CHAINED = {
    sums: (length) => `SELECT ${chain(length, 'a', ' + ')}`,
    'sums of sums': (length) => `SELECT (${chain(length >> 1, 'a', ' + ')}) + ${chain(length >> 1, 'a', ' + ')}`,
    joins: (length) => `SELECT 1 FROM ${chain(length, 't', ' CROSS JOIN ')}`,
    'mixed set operations': (length) => chain(length >> 1, 'SELECT 1 UNION SELECT 1', ' EXCEPT '),
  };

  test.each([
    ...Object.entries(NESTED).map(([name, sql]) => [`nested ${name}`, sql, MAX_NESTING]),
    ...Object.entries(CHAINED).map(([name, sql]) => [`chained ${name}`, sql, MAX_TREE_HEIGHT]),
  ])('%s work up to the limit and are refused past it', (_, sql, limit) => {
    expect(print(parse(sql(limit - 4)))).toContain('SELECT');
    expect(errorOf(sql(limit + 4)).code).toBe('LIMIT_EXCEEDED');
    expect(errorOf(sql(20_000)).code).toBe('LIMIT_EXCEEDED');
  });

  test('lists and chains of one operator stay flat', () => {
    expect(parse(`SELECT ${chain(20_000, 'a', ' OR ')}`).body.items[0].expression.operands).toHaveLength(20_000);
    expect(parse(chain(5_000, 'SELECT 1', ' UNION ALL ')).body.inputs).toHaveLength(5_000);
    expect(parse(`VALUES ${chain(100_000, '(1)', ',')}`).body.rows).toHaveLength(100_000);
  });

  test('an oversized statement is refused', () => {
    expect(errorOf(`SELECT '${'x'.repeat(MAX_STATEMENT_LENGTH)}'`).code).toBe('LIMIT_EXCEEDED');
  });
});
