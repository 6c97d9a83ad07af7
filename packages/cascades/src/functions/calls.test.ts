import { describe, expect, test } from 'vitest';
import {
  bindSql,
  Catalog,
  evaluateConstant,
  formatValue,
  IdSource,
  isVolatile,
  mayFail,
  printScalar,
  typeName,
} from '../index.js';

const catalog = Catalog.fromSql(
  'CREATE TABLE t (s SMALLINT, i INTEGER, b BIGINT, d DECIMAL(15,2), r REAL, f DOUBLE PRECISION, x VARCHAR(5), day DATE)',
);

function bind(expression) {
  return bindSql(`SELECT ${expression} FROM t`, { catalog, ids: new IdSource() }).plan.assignments.at(-1).value;
}

/** The value as text, or the code of the error. */
function evaluate(expression) {
  try {
    const scalar = bind(expression);
    return formatValue(evaluateConstant(scalar), scalar.type);
  } catch (error) {
    return error.code ?? error;
  }
}

/** Each line is an expression, `=>`, and what is expected of it. */
function table({ raw: [text] }) {
  return text
    .trim()
    .split('\n')
    .map((line) => line.split(' =>').map((part) => part.trim()));
}

describe.each(
  Object.entries({
    integers: table`
      2147483647 + 1 => OUT_OF_RANGE
      32767::smallint + 1 => 32768
      32767::smallint + 1::smallint => OUT_OF_RANGE
      -2147483648 / -1 => OUT_OF_RANGE
      -2147483648 % -1 => 0
      abs(-9223372036854775808) => OUT_OF_RANGE
      9007199254740991 + 2 => 9007199254740993
      3037000500 * 3037000500 => OUT_OF_RANGE
      9223372036854775807 / 2 => 4611686018427387903
      (0 * -1)::float8 => 0
      1 / 0 => DIVISION_BY_ZERO
      NULL / 0 => NULL
      '1' + 2 => 3
      '1.5' + 2 => INVALID_VALUE
      1::bigint << 63 => -9223372036854775808
      ~ 5 => -6`,
    decimals: table`
      0.3 / 0.1 => 3
      12345678901234567890.12 / 0.04 => 3.086419725308642e+20
      1.5 + '1.25' => 2.75
      5.5 % 2 => 1.5
      99999999999999999999999999999999999999 + 1 => OUT_OF_RANGE
      0.00000000000000000001 * 0.00000000000000000001 => OUT_OF_RANGE
      round(-2.5) => -3
      round(999.95, 1) => 1000.0
      round(1250.5, -2) => 1300
      round(5, 2) => 5.00
      round(1.255, 1 + 1) => 1.260
      ceil(-0.5) => 0
      9.995::decimal(3,2) => OUT_OF_RANGE
      '-0.5'::decimal(1,0) => -1
      '1e2'::decimal(5,1) => 100.0
      2.5::integer => 3
      1.005::float8::decimal(4,2) => 1.01
      width_bucket(1.5, 12345678901234567890.123, -0.49, 1) => 1`,
    floats: table`
      round(2.5::float8) => 2
      round(2.5::float8, 0) => 3
      3.5::float8::integer => 4
      1e15 => 1e+15
      1e-5 => 1e-05
      1e6::real => 1e+06
      0.1::real * 3 => 0.30000000447034836
      0.1::real = 0.1 => f
      1e308 * 10 => OUT_OF_RANGE
      1e-308 * 1e-308 => OUT_OF_RANGE
      1e0 / 0 => DIVISION_BY_ZERO
      'NaN'::float8 = 'NaN' AND 'NaN'::float8 > 'Infinity' AND '-0'::float8 = 0 => t
      'NaN'::float8::integer => OUT_OF_RANGE
      10 ^ 23 => 1e+23
      power(-8, 0.5) => INVALID_ARGUMENT
      sqrt(-1) => INVALID_ARGUMENT
      ln(0) => INVALID_ARGUMENT`,
    text: table`
      '😀' > 'ｚ' => t
      length('a😀') => 2
      substring('a😀bc', 2, 2) => 😀b
      substring('abc', -1, 3) => a
      substring('abc', 1, -1) => INVALID_ARGUMENT
      substring('abc', 2::bigint) => bc
      left('a😀b', -1) => a😀
      trim('😀' FROM '😀😁😀') => 😁
      lpad('abc', 2) => ab
      upper('straße') => STRAßE
      'a' || 1.50 || true => a1.50true
      'a' || NULL => NULL
      concat(true, 1.50, NULL) => t1.50
      'abcdef'::varchar(3) => abc
      split_part('a,b,c', ',', -1) => c
      replace('abc', 'b', '$&') => a$&c
      repeat('ab', 2000000000) => LIMIT_EXCEEDED
      lpad('a', 2000000000) => LIMIT_EXCEEDED
      md5(repeat('a', 64)) => 014842d480b571495a4a0363793f7367
      'a\001\\'::bytea => \x61015c
      format('%2$s %1$s|%3s|%-3s|', 'a', 'b', 'c') => b a|  b|c  |`,
    patterns: table`
      'a😀' LIKE 'a_' => t
      'a%' LIKE 'a\%' AND 'ab' NOT LIKE 'a\%' => t
      'a%' LIKE 'a#%' ESCAPE '#' AND 'a\' LIKE 'a\' ESCAPE '' => t
      'ab' LIKE 'a\' => INVALID_ARGUMENT
      repeat('a', 5000) LIKE repeat('%a', 50) || 'b' => f
      'a.c' SIMILAR TO '(a|b)._' AND 'abc' NOT SIMILAR TO 'a.c' => t
      substring('foobar' FROM '%#"o_b#"%' FOR '#') => oob
      substring('abcd' FROM 'a|ab|abc') => abc
      substring('abc123' FROM '.*?(\d+)') => 1
      (repeat('a', 5000) || '!') ~ '^(a+)+$' => f
      'foo bar' ~ '\mbar\M' AND 'foobar' !~ '\ybar' => t
      ']-' ~ '^[]][a\-z]$' => t
      'ABC' ~ '(?i)abc' => t
      regexp_replace('aab', '(a)\1', 'X') => Xb
      regexp_replace('a😀', '', '-', 'g') => -a-😀-
      regexp_replace('a1b2', '\d', '#', 1, 2) => a1b#
      'a' ~ '(' => INVALID_ARGUMENT
      'a' ~ '[z-a]' => INVALID_ARGUMENT
      regexp_match('a', 'a') => UNSUPPORTED`,
    dates: table`
      DATE 'January 8, 1999' => 1999-01-08
      DATE '08-Jan-1999' = DATE '1999/1/8' AND DATE '19990118' = DATE '18.1.1999' => t
      DATE '01/02/2024' => INVALID_VALUE
      DATE '2023-02-29' => INVALID_VALUE
      DATE '0001-01-01' - 1 => 0001-12-31 BC
      DATE '2024-03-31' - INTERVAL '1 month' => 2024-02-29 00:00:00
      DATE '2020-01-01' < TIMESTAMP '2020-01-01 00:00:01' => t
      TIMESTAMPTZ '2020-01-01 10:00+05:30' => 2020-01-01 04:30:00+00
      TIMESTAMP '2020-07-01 4:05 PM' => 2020-07-01 16:05:00
      TIMESTAMP '9999-12-31 23:59:59.999999' - TIMESTAMP '0001-01-01' => 3652058 days 23:59:59.999999
      TIMESTAMP '2024-03-10 02:30' AT TIME ZONE 'America/New_York' => 2024-03-10 07:30:00+00
      TIMESTAMP '2024-11-03 01:30' AT TIME ZONE 'America/New_York' => 2024-11-03 06:30:00+00
      now() AT TIME ZONE 'Mars/Olympus' => INVALID_ARGUMENT
      TIME '23:00' + INTERVAL '2 hours' => 01:00:00
      extract(year FROM DATE '1995-01-01') / 10 => 199.5
      extract(week FROM DATE '2021-01-03') => 53
      extract(epoch FROM INTERVAL '1 year') => 31557600.000000
      date_part(lower('YEAR'), DATE '1995-01-01') => 1995
      extract(dow FROM INTERVAL '1 day') => INVALID_ARGUMENT
      date_trunc('century', TIMESTAMP '2000-12-31') => 1901-01-01 00:00:00
      age(DATE '2024-03-01', DATE '2024-01-31') => 1 mon 1 day
      (DATE '2024-01-01', INTERVAL '2 days') OVERLAPS (DATE '2024-01-02', INTERVAL '0') => t
      (true, INTERVAL '2 days') OVERLAPS (1, 2) => TYPE_MISMATCH`,
    intervals: table`
      INTERVAL '1.5 months' => 1 mon 15 days
      INTERVAL '-1-2 3 4:05:06' => -1 years -2 mons +3 days 04:05:06
      INTERVAL 'P1Y2M3DT4H5M6.5S' => 1 year 2 mons 3 days 04:05:06.5
      INTERVAL '@ 1 hour 30 min ago' => -01:30:00
      INTERVAL '1 fortnight' => INVALID_VALUE
      INTERVAL '1 month' / 7 => 4 days 06:51:25.6896
      INTERVAL '1 month' = INTERVAL '30 days' => t
      INTERVAL '1 day' * 1e20 => OUT_OF_RANGE`,
    templates: table`
      '[' || to_char(-1234.5, '99,999.00') || ']' => [ -1,234.50]
      to_char(0.5, 'FM990.099') => 0.5
      to_char(1234, 'FM99') => ##
      to_char(-12, 'FM999PR') => <12>
      to_char(TIMESTAMP '2024-02-09 15:04:05.678', 'Month FMDD "at" HH12:MI:SS.MS am') => February  9 at 03:04:05.678 pm
      to_char(INTERVAL '26 hours', 'HH24:MI') => 26:00
      to_date('240304', 'YYMMDD') => 2024-03-04
      to_date('2023-02-29', 'YYYY-MM-DD') => INVALID_VALUE
      to_timestamp('2024-03-04T10:00 -05:30', 'YYYY-MM-DD"T"HH24:MI TZH:TZM') => 2024-03-04 15:30:00+00`,
  }),
)('%s', (_, rows) => {
  test.each(rows)('%s is %s', (expression, expected) => expect(evaluate(expression)).toBe(expected));
});

test.each(table`
  s + s => SMALLINT
  s + b => BIGINT
  d + i => DECIMAL(16,2)
  d * d => DECIMAL(30,4)
  d / i => DOUBLE
  r + r => REAL
  r + i => DOUBLE
  i + NULL => INTEGER
  round(r, 1) => DOUBLE
  round(d, 1) => DECIMAL(15,1)
  coalesce(i, d) => DECIMAL(15,2)
  coalesce(x, 'longer than five') => TEXT
  day + s => DATE
  day + INTERVAL '1 day' => TIMESTAMP
`)('%s has the type %s', (expression, type) => expect(typeName(bind(expression).type)).toBe(type));

test.each(table`
  i = b => i = b
  d < 24 => d < 24.00
  i = 2.0 => i = 2
  i < 2.5 => CAST(i AS DECIMAL(11,1)) < 2.5
  day < TIMESTAMP '2020-01-01' => day < DATE '2020-01-01'
  (i + 1) * 2 - (i - 1) => (i + 1) * 2 - (i - 1)
  NOT (x LIKE 'it''s' OR i IS NOT NULL) => NOT (x LIKE 'it''s' OR i IS NOT NULL)
`)('%s becomes %s', (expression, printed) => expect(printScalar(bind(expression))).toBe(printed));

test.each(['i / i', 'i + 1', 'x::integer', 'b::integer', 'sqrt(f)', 'x LIKE x'])('%s may fail', (expression) => {
  expect(mayFail(bind(expression))).toBe(true);
});

test.each(['i / 2', 'd * d', 'i::bigint', 'upper(x)', "x LIKE 'a%'", 'substring(x, 1, 2)'])(
  '%s cannot fail',
  (expression) => {
    expect(mayFail(bind(expression))).toBe(false);
  },
);

test('random() is volatile, and the clock is read once for a statement', () => {
  expect([isVolatile(bind('random() + 1')), isVolatile(bind('age(day)'))]).toEqual([true, false]);
});

test('a failed call lists the signatures, or suggests a name', () => {
  expect(() => bind('length(i)')).toThrow(/length\(INTEGER\) does not exist.*length\(TEXT\), length\(BYTEA\)/);
  expect(() => bind('lenght(x)')).toThrow(expect.objectContaining({ code: 'UNKNOWN_FUNCTION', suggestion: 'length' }));
});
