import { BOOLEAN, DATE, decimal, DOUBLE, parseValue, TIME, TIMESTAMP } from '@planisphere/cascades';
import { viewOf, writeWide } from '@planisphere/runtime';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import {
  readBoolean,
  readDate,
  readExact,
  readFloat,
  readShortDigits,
  readTime,
  readTimestamp,
  readWideInteger,
} from './usual-spellings.js';

const padded = (max, length) => fc.nat(max).map((value) => String(value).padStart(length, '0'));
const joined = (...parts) =>
  fc
    .tuple(...parts.map((part) => (typeof part === 'string' ? fc.constant(part) : part)))
    .map((texts) => texts.join(''));
const number = fc.stringMatching(/^[-+]?[0-9]{0,17}\.?[0-9]{0,5}$/);
const date = joined(
  fc.oneof(padded(9999, 4), fc.constantFrom('1900', '2000', '2024')),
  '-',
  padded(13, 2),
  '-',
  padded(32, 2),
);
const time = joined(padded(24, 2), ':', padded(60, 2), ':', padded(60, 2), fc.stringMatching(/^(\.[0-9]{0,7})?$/));

test.each([
  ['decimals', (...span) => readExact(...span, 3), decimal(38, 3), number, '-12.5'],
  ['doubles', readFloat, DOUBLE, number, '0.1'],
  ['long doubles', readFloat, DOUBLE, fc.stringMatching(/^[0-9]{1,8}\.[0-9]{10,14}$/), '0.30000000000000004'],
  ['dates', readDate, DATE, date, '2024-02-29'],
  ['times', readTime, TIME, time, '23:59:59.5'],
  [
    'timestamps',
    readTimestamp,
    TIMESTAMP,
    joined(date, fc.constantFrom(' ', 'T'), time, fc.constantFrom('', 'Z', '+05:30', '-08', '+25')),
    '2024-02-29T01:02:03Z',
  ],
  ['booleans', readBoolean, BOOLEAN, fc.stringMatching(/^([tT]r?u?e?|[fF]a?L?s?e?|[0-2y]{1,2})$/), 'TRUE'],
])('%s are read as parseValue reads them, or left to it', (_, read, type, spelling, usual) => {
  const readText = (text) => read(Buffer.from(`1${text}1`), 1, text.length + 1);
  expect(readText(usual)).toBe(Number(parseValue(usual, type)));
  const property = fc.property(
    spelling,
    (text) => Number.isNaN(readText(text)) || Object.is(readText(text), Number(parseValue(text, type))),
  );
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('short digits are read a word at a time, and nothing else is', () => {
  const property = fc.property(fc.stringMatching(/^[0-9]{0,5}[ -ÿ]?[0-9]{0,5}$/), (text) => {
    const read = readShortDigits(viewOf(Buffer.from(`${text}1234`, 'latin1')), 0, text.length);
    return /^\d{1,8}$/.test(text) ? read === Number(text) : read < 0;
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a wide integer has the parts that writeWide gives it', () => {
  const property = fc.property(fc.bigInt(2n ** 54n, 9n * 10n ** 18n), fc.constantFrom(1n, -1n), (size, sign) => {
    const [text, read, expected] = [String(sign * size), new Float64Array(3), new Float64Array(3)];
    writeWide(expected, 0, sign * size);
    fc.pre(readWideInteger(Buffer.from(text), 0, text.length, read, 0));
    expect(read).toEqual(expected);
  });
  fc.assert(property, { seed: 1, numRuns: 500 });
});
