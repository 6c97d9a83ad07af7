import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { dateFromParts, dayOfDate, monthOfDate, weekdayOf, yearOfDate } from './calendar.js';
import { castMayFail, implementCast } from './cast.js';
import {
  BIGINT,
  BOOLEAN,
  BYTEA,
  DATE,
  decimal,
  DOUBLE,
  INTEGER,
  INTERVAL,
  REAL,
  SMALLINT,
  TEXT,
  TIME,
  TIMESTAMP,
  TIMESTAMPTZ,
} from './data-type.js';
import { formatValue } from './format.js';
import { addIntegers, divideIntegers, integerRange, multiplyIntegers, subtractIntegers, toInteger } from './integer.js';
import { comparatorFor } from './order.js';
import { parseValue } from './parse.js';
import { fromPublicValue, toPublicValue } from './public-value.js';
import { typeName } from './type-name.js';

const check = (...parts) => fc.assert(fc.property(...parts), { seed: 1, numRuns: 500 });
const between = (least, greatest) => fc.bigInt(BigInt(least), BigInt(greatest)).map(toInteger);
const EXACT_TYPES = [
  SMALLINT,
  INTEGER,
  BIGINT,
  decimal(4, 4),
  decimal(5, 0),
  decimal(5, 1),
  decimal(10, 0),
  decimal(38, 10),
];
const timestamp = between(-2n * 10n ** 17n, 9n * 10n ** 18n);

const VALUES = [
  ...EXACT_TYPES.map((type) => [type, between(...integerRange(type))]),
  [BOOLEAN, fc.boolean()],
  [REAL, fc.float()],
  [DOUBLE, fc.double()],
  [TEXT, fc.string({ unit: 'binary' })],
  [BYTEA, fc.uint8Array().map((bytes) => String.fromCharCode(...bytes))],
  [DATE, fc.integer({ min: -2_440_588, max: 2_145_042_905 })],
  [TIME, between(0, 86_400_000_000)],
  [TIMESTAMP, timestamp],
  [TIMESTAMPTZ, timestamp],
  [INTERVAL, fc.record({ months: fc.integer(), days: fc.integer(), micros: fc.maxSafeInteger() })],
];

describe.each(VALUES.map(([type, values]) => [typeName(type), type, values]))('%s', (_, type, values) => {
  test('reads back from its text', () =>
    check(values, (value) => void expect(parseValue(formatValue(value, type), type)).toEqual(value)));
  test('reads back from what a query returns', () =>
    check(values, (value) => void expect(fromPublicValue(toPublicValue(value, type), type)).toEqual(value)));
});

test('integer arithmetic is exact, and keeps one spelling of each value', () => {
  const operand = fc.oneof(between(-9, 9), between(-(2n ** 54n), 2n ** 54n), between(-(2n ** 70n), 2n ** 70n));
  check(operand, operand, (a, b) => {
    const [x, y] = [BigInt(a), BigInt(b)];
    expect([addIntegers(a, b), subtractIntegers(a, b), multiplyIntegers(a, b)]).toEqual(
      [x + y, x - y, x * y].map(toInteger),
    );
    if (b !== 0) expect(divideIntegers(a, b)).toBe(toInteger(x / y));
  });
});

test("the calendar agrees with JavaScript's", () => {
  check(fc.integer({ min: -719_162, max: 100_000_000 }), (days) => {
    const date = new Date(days * 86_400_000);
    const parts = [date.getUTCFullYear(), date.getUTCMonth() + 1, date.getUTCDate()];
    expect([yearOfDate(days), monthOfDate(days), dayOfDate(days), weekdayOf(days)]).toEqual([
      ...parts,
      date.getUTCDay(),
    ]);
    expect(dateFromParts(...parts)).toBe(days);
  });
});

test('text sorts by its UTF-8 bytes', () => {
  const text = fc.string({ unit: fc.constantFrom('a', 'é', 'ｚ', '😀'), maxLength: 3 });
  check(text, text, (a, b) => Math.sign(comparatorFor(TEXT)(a, b)) === Buffer.compare(Buffer.from(a), Buffer.from(b)));
});

test('a cast that is said not to fail takes both ends of its range', () => {
  const safe = EXACT_TYPES.flatMap((from) =>
    EXACT_TYPES.filter((to) => !castMayFail(from, to)).map((to) => [from, to]),
  );
  expect(safe.length).toBeGreaterThan(EXACT_TYPES.length);
  for (const [from, to] of safe) expect(() => integerRange(from).map(implementCast(from, to))).not.toThrow();
});
