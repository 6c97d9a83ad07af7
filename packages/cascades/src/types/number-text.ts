import { decimalWith } from './coercion.js';
import {
  BIGINT,
  type DataType,
  decimal,
  type DecimalType,
  DOUBLE,
  INTEGER,
  MAX_DECIMAL_PRECISION,
} from './data-type.js';
import { invalidText, textOutOfRange } from './failures.js';
import { addIntegers, integerRange, negateInteger, toInteger } from './integer.js';
import type { Integer } from './value.js';

const WHOLE_NUMBER = /^[+-]?\d+$/;
const NUMBER = /^([+-]?)(?=\.?\d)(\d*)(?:\.(\d*))?(?:e([+-]?\d+))?$/i;
const SPECIAL_FLOAT = /^([+-]?)(?:inf|infinity|(nan))$/i;

/** Every number of this many digits is a safe integer. */
const SAFE_DIGITS = 15;

/** A number as `digits` times ten to the `exponent`. The digits have no leading zero. */
interface Digits {
  readonly negative: boolean;
  readonly digits: string;
  readonly exponent: number;
}

function readDigits(text: string, type: DataType): Digits {
  const match = NUMBER.exec(text.trim());
  if (!match) throw invalidText(text, type);
  const [, sign, whole, fraction = '', exponent = '0'] = match;
  return {
    negative: sign === '-',
    digits: (whole + fraction).replace(/^0+/, ''),
    exponent: Number(exponent) - fraction.length,
  };
}

function integerOfText(text: string): Integer {
  return text.length <= SAFE_DIGITS ? Number(text) + 0 : toInteger(BigInt(text));
}

function fits(value: Integer, type: DataType): boolean {
  const range = integerRange(type);
  return value >= range[0] && value <= range[1];
}

export function parseInteger(text: string, type: DataType): Integer {
  const trimmed = text.trim();
  if (!WHOLE_NUMBER.test(trimmed)) throw invalidText(text, type);
  if (Math.abs(Number(trimmed)) < Infinity) {
    const value = integerOfText(trimmed);
    if (fits(value, type)) return value;
  }
  throw textOutOfRange(text, type);
}

/** The unscaled value, with halves rounded away from zero. */
export function parseDecimal(text: string, type: DecimalType): Integer {
  const { negative, digits, exponent } = readDigits(text, type);
  const kept = digits.length + exponent + type.scale;
  if (digits === '' || kept < 0) return 0;
  if (kept > type.precision) throw textOutOfRange(text, type);
  const magnitude = addIntegers(
    integerOfText(digits.slice(0, kept).padEnd(kept, '0')),
    digits.charAt(kept) >= '5' ? 1 : 0,
  );
  if (!fits(magnitude, type)) throw textOutOfRange(text, type);
  return negative ? negateInteger(magnitude) : magnitude;
}

export function parseFloating(text: string, type: DataType): number {
  const trimmed = text.trim();
  if (!NUMBER.test(trimmed)) {
    const special = SPECIAL_FLOAT.exec(trimmed);
    if (!special) throw invalidText(text, type);
    return special[2] ? NaN : Number(`${special[1]}Infinity`);
  }
  const value = type.kind === 'real' ? Math.fround(Number(trimmed)) : Number(trimmed);
  if (!Number.isFinite(value) || (value === 0 && readDigits(text, type).digits !== ''))
    throw textOutOfRange(text, type);
  return value;
}

/** The narrowest DECIMAL that holds the number; past 38 digits, the fraction gives way. */
export function decimalTypeOfText(text: string): DecimalType {
  const { digits, exponent } = readDigits(text, decimal(MAX_DECIMAL_PRECISION, 0));
  const wholeDigits = Math.max(0, digits.length + exponent);
  return decimalWith(wholeDigits, Math.max(0, Math.min(-exponent, MAX_DECIMAL_PRECISION - wholeDigits)));
}

/** The type of a number in SQL text. */
export function typeOfNumberText(text: string): DataType {
  if (/e/i.test(text)) return DOUBLE;
  const { digits, exponent } = readDigits(text, DOUBLE);
  if (Math.max(digits.length, -exponent) > MAX_DECIMAL_PRECISION) return DOUBLE;
  if (!text.includes('.')) {
    const value = integerOfText(text);
    if (fits(value, INTEGER)) return INTEGER;
    if (fits(value, BIGINT)) return BIGINT;
  }
  return decimalTypeOfText(text);
}

/** The decimal digits that each floating-point type always preserves. */
export function reliableDigitsOf(type: DataType): number {
  return type.kind === 'real' ? 6 : 15;
}

/** The double with the fewest digits that reads back as the same REAL. */
export function shortestReal(value: number): number {
  if (value === 0 || !Number.isFinite(value)) return value;
  for (let digits = 1; ; digits++) {
    const candidate = Number(value.toPrecision(digits));
    if (Math.fround(candidate) === Math.fround(value)) return candidate;
  }
}

/** The fewest digits that read back as the value, with an exponent where PostgreSQL has one. */
export function formatFloating(value: number, type: DataType): string {
  if (value === 0) return Object.is(value, -0) ? '-0' : '0';
  const shortest = type.kind === 'real' ? shortestReal(value) : value;
  const magnitude = Math.abs(shortest);
  if (magnitude >= 1e-4 && magnitude < 10 ** reliableDigitsOf(type)) return String(shortest);
  return shortest.toExponential().replace(/(e[+-])(\d)$/, '$10$2');
}
