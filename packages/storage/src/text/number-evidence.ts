import { BIGINT, type DataType, decimal, DOUBLE, integerRange, MAX_DECIMAL_PRECISION } from '@planisphere/cascades';
import { Ascii } from './ascii.js';
import { type FieldSpans, fieldText } from './record-scanner.js';
import { type DecimalMark, groupMarkOf, plainNumber } from './spelling.js';
import type { TextWindow } from './text-window.js';
import { readShortDigits } from './usual-spellings.js';

/** A double keeps every number of this many digits. */
const SAFE_DIGITS = 15;
/** A double is printed with up to this many. */
const PRINTED_DIGITS = 17;
/** A long number with so many decimals is taken for a printed double without a test. */
const PRINTED_SCALE = 10;
const BIGINT_DIGITS = 19;
/** The most that `readShortDigits` takes. */
const WORD_DIGITS = 8;

const NUMBER = /^[+-]?(?=\.?\d)(0|[1-9]\d*)?(?:\.(\d+))?(e[+-]?\d+)?$/i;
const SPECIAL_FLOAT = /^(?:[+-]?inf(?:inity)?|nan)$/i;
const PHONE_NUMBER = /^\+\d{7,}$/;

/** What some value has: a fraction, a form that only floats have, more than a double or a BIGINT holds, or groups. */
export const [FRACTION, FLOATING, PAST_DOUBLE, PAST_BIGINT, GROUPS, SPACED_GROUPS] = [1, 2, 4, 8, 16, 32];

/** What a column's values show when they are read with one decimal mark. */
export interface NumberEvidence {
  readonly traits: number;
  readonly wholeDigits: number;
  readonly scale: number;
  /** Bounds of the values, which are infinite unless all are short integers. */
  readonly min: number;
  readonly max: number;
}

export const NO_NUMBERS: NumberEvidence = { traits: 0, wholeDigits: 0, scale: 0, min: Infinity, max: -Infinity };
const UNBOUNDED: NumberEvidence = { ...NO_NUMBERS, min: -Infinity, max: Infinity };

export function mergeNumbers(a: NumberEvidence, b: NumberEvidence): NumberEvidence {
  return {
    traits: a.traits | b.traits,
    wholeDigits: Math.max(a.wholeDigits, b.wholeDigits),
    scale: Math.max(a.scale, b.scale),
    min: Math.min(a.min, b.min),
    max: Math.max(a.max, b.max),
  };
}

function fitsDouble(whole: string, fraction: string): boolean {
  const digits = (whole + fraction).replace(/^0+/, '');
  let length = digits.length;
  while (digits[length - 1] === '0') length--;
  if (length <= SAFE_DIGITS) return true;
  if (length > PRINTED_DIGITS) return false;
  if (fraction.length >= PRINTED_SCALE) return true;
  const printed = Number(`${whole}.${fraction}`).toExponential(length - 1);
  return printed.replace('.', '').startsWith(digits.slice(0, length));
}

function fitsBigint(integer: string): boolean {
  const [least, most] = integerRange(BIGINT);
  return integer.length <= '-9223372036854775808'.length && BigInt(integer) >= least && BigInt(integer) <= most;
}

/** A leading zero, or a plus before many digits, marks a code that must stay text. */
function evidenceOfText(text: string, mark: DecimalMark): NumberEvidence | undefined {
  if (SPECIAL_FLOAT.test(text)) return { ...UNBOUNDED, traits: FLOATING };
  const plain = plainNumber(text, mark);
  const match = NUMBER.exec(plain);
  if (!match || PHONE_NUMBER.test(plain)) return undefined;
  const [, whole = '', fraction = '', exponent] = match;
  let traits = fraction ? FRACTION : 0;
  if (exponent) {
    const underflows = Number(plain) === 0 && /[1-9]/.test(whole + fraction);
    return Number.isFinite(Number(plain)) && !underflows ? { ...UNBOUNDED, traits: traits | FLOATING } : undefined;
  }
  const groupMark = groupMarkOf(text, mark);
  if (groupMark !== undefined) traits |= groupMark === ' ' ? SPACED_GROUPS : /[.,]/.test(groupMark) ? GROUPS : 0;
  if (!fitsDouble(whole, fraction)) traits |= PAST_DOUBLE;
  if (!fraction && !fitsBigint(plain)) traits |= PAST_BIGINT;
  return { ...UNBOUNDED, traits, wholeDigits: whole.length, scale: fraction.length };
}

/** Nine to fifteen digits, or else a number below zero. */
function readLongerDigits(view: DataView, start: number, end: number): number {
  if (end - start > SAFE_DIGITS) return -1;
  const low = readShortDigits(view, end - WORD_DIGITS, end);
  return low < 0 ? -1 : readShortDigits(view, start, end - WORD_DIGITS) * 10 ** WORD_DIGITS + low;
}

/** The commonest column, and the quickest to check: integers that a double keeps. */
function observeShortIntegers({
  window: { bytes, view },
  starts,
  ends,
  nulls,
}: FieldSpans): NumberEvidence | undefined {
  let min = Infinity;
  let max = -Infinity;
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0) continue;
    const isNegative = bytes[starts[row]] === Ascii.Minus;
    const first = isNegative ? starts[row] + 1 : starts[row];
    const end = ends[row];
    const digits = end - first > WORD_DIGITS ? readLongerDigits(view, first, end) : readShortDigits(view, first, end);
    if (digits < 0 || (end - first > 1 && bytes[first] === Ascii.Zero)) return undefined;
    const value = isNegative ? 0 - digits : digits;
    if (value < min) min = value;
    if (value > max) max = value;
  }
  return min > max ? NO_NUMBERS : { ...NO_NUMBERS, wholeDigits: String(Math.max(-min, max)).length, min, max };
}

function skipDigits({ bytes, view }: TextWindow, start: number, end: number): number {
  let at = start;
  while (at + 4 <= end && readShortDigits(view, at, at + 4) >= 0) at += 4;
  while (at < end && (bytes[at] - Ascii.Zero) >>> 0 <= 9) at++;
  return at;
}

/** Whether a plain number leaves the traits as they are, as far as its length shows. */
function isUnremarkable(bytes: Uint8Array, first: number, whole: number, decimals: number, traits: number): boolean {
  if (whole + decimals <= SAFE_DIGITS) return true;
  if (decimals === 0)
    return (
      (traits & PAST_DOUBLE) !== 0 &&
      (whole < BIGINT_DIGITS || (whole === BIGINT_DIGITS && bytes[first] < Ascii.Zero + 9))
    );
  let digits = whole + decimals;
  if (bytes[first] === Ascii.Zero)
    for (let at = first + 1; at === first + 1 || (digits > 0 && bytes[at] === Ascii.Zero); at++) digits--;
  return digits <= PRINTED_DIGITS && decimals >= PRINTED_SCALE;
}

function observeAnyNumbers(spans: FieldSpans, mark: DecimalMark): NumberEvidence | undefined {
  const { window, starts, ends, nulls } = spans;
  const { bytes } = window;
  const markByte = mark.charCodeAt(0);
  let unusual = UNBOUNDED;
  let wholeDigits = 0;
  let scale = 0;
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0) continue;
    const end = ends[row];
    const first = bytes[starts[row]] === Ascii.Minus ? starts[row] + 1 : starts[row];
    const point = skipDigits(window, first, end);
    const whole = point - first;
    const decimals = point === end ? 0 : end - point - 1;
    const isPlain =
      (whole === 1 || (whole > 1 && bytes[first] !== Ascii.Zero)) &&
      (point === end || (decimals > 0 && bytes[point] === markByte && skipDigits(window, point + 1, end) === end));
    if (isPlain && isUnremarkable(bytes, first, whole, decimals, unusual.traits)) {
      if (whole > wholeDigits) wholeDigits = whole;
      if (decimals > scale) scale = decimals;
    } else {
      const evidence = evidenceOfText(fieldText(spans, row), mark);
      if (!evidence) return undefined;
      unusual = mergeNumbers(unusual, evidence);
    }
  }
  return mergeNumbers(unusual, { ...UNBOUNDED, traits: scale > 0 ? FRACTION : 0, wholeDigits, scale });
}

/** What a batch's values show, or nothing if one is not a number. */
export function observeNumbers(spans: FieldSpans, mark: DecimalMark): NumberEvidence | undefined {
  return observeShortIntegers(spans) ?? observeAnyNumbers(spans, mark);
}

/** The type that keeps every digit of every value, if there is one. */
export function numberTypeOf({ traits, wholeDigits, scale }: NumberEvidence): DataType | undefined {
  if (traits & SPACED_GROUPS && !(traits & FRACTION)) return undefined;
  if (!(traits & (FRACTION | FLOATING | PAST_BIGINT))) return BIGINT;
  const fitsDecimal = wholeDigits + scale <= MAX_DECIMAL_PRECISION;
  if (!(traits & PAST_DOUBLE) && traits & (FRACTION | FLOATING) && wholeDigits + scale < 300) return DOUBLE;
  return fitsDecimal && !(traits & FLOATING) ? decimal(MAX_DECIMAL_PRECISION, scale) : undefined;
}
