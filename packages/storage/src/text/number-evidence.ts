import { BIGINT, type DataType, decimal, DOUBLE, integerRange, MAX_DECIMAL_PRECISION } from '@planisphere/cascades';
import { type FieldSpans, fieldText } from './record-scanner.js';
import { type DecimalMark, groupMarkOf, plainNumber } from './spelling.js';

const [MINUS, ZERO] = Buffer.from('-0');
/** A double keeps every number of this many digits. */
const SAFE_DIGITS = 15;
/** A double is printed with up to this many. */
const PRINTED_DIGITS = 17;
/** A long number with so many decimals is taken for a printed double without a test. */
const PRINTED_SCALE = 10;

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
}

export const NO_NUMBERS: NumberEvidence = { traits: 0, wholeDigits: 0, scale: 0 };

export function mergeNumbers(a: NumberEvidence, b: NumberEvidence): NumberEvidence {
  return {
    traits: a.traits | b.traits,
    wholeDigits: Math.max(a.wholeDigits, b.wholeDigits),
    scale: Math.max(a.scale, b.scale),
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
  if (SPECIAL_FLOAT.test(text)) return { ...NO_NUMBERS, traits: FLOATING };
  const plain = plainNumber(text, mark);
  const match = NUMBER.exec(plain);
  if (!match || PHONE_NUMBER.test(plain)) return undefined;
  const [, whole = '', fraction = '', exponent] = match;
  let traits = fraction ? FRACTION : 0;
  if (exponent) {
    const underflows = Number(plain) === 0 && /[1-9]/.test(whole + fraction);
    return Number.isFinite(Number(plain)) && !underflows ? { ...NO_NUMBERS, traits: traits | FLOATING } : undefined;
  }
  const groupMark = groupMarkOf(text, mark);
  if (groupMark !== undefined) traits |= groupMark === ' ' ? SPACED_GROUPS : /[.,]/.test(groupMark) ? GROUPS : 0;
  if (!fitsDouble(whole, fraction)) traits |= PAST_DOUBLE;
  if (!fraction && !fitsBigint(plain)) traits |= PAST_BIGINT;
  return { traits, wholeDigits: whole.length, scale: fraction.length };
}

/** What a batch's values show, or nothing if one is not a number. */
export function observeNumbers(spans: FieldSpans, mark: DecimalMark): NumberEvidence | undefined {
  const { starts, ends, nulls } = spans;
  const { bytes } = spans.window;
  const markByte = mark.charCodeAt(0);
  let unusual = NO_NUMBERS;
  let wholeDigits = 0;
  let scale = 0;
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0) continue;
    const end = ends[row];
    const first = bytes[starts[row]] === MINUS ? starts[row] + 1 : starts[row];
    let at = first;
    while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++;
    const whole = at - first;
    let decimals = 0;
    if (at + 1 < end && bytes[at] === markByte) {
      at++;
      while (at < end && (bytes[at] - ZERO) >>> 0 <= 9) at++;
      decimals = at - first - whole - 1;
    }
    let digits = whole + decimals;
    if (digits > PRINTED_DIGITS && bytes[first] === ZERO) {
      for (let zero = first; zero < end && (bytes[zero] === ZERO || bytes[zero] === markByte); zero++) digits--;
      digits++;
    }
    const fits = digits <= SAFE_DIGITS || (digits <= PRINTED_DIGITS && decimals >= PRINTED_SCALE);
    if (at === end && fits && (whole === 1 || (whole > 1 && bytes[first] !== ZERO))) {
      if (whole > wholeDigits) wholeDigits = whole;
      if (decimals > scale) scale = decimals;
    } else if (
      at === end &&
      decimals === 0 &&
      whole > 1 &&
      whole <= 18 &&
      bytes[first] !== ZERO &&
      unusual.traits & PAST_DOUBLE
    ) {
      if (whole > wholeDigits) wholeDigits = whole;
    } else {
      const evidence = evidenceOfText(fieldText(spans, row), mark);
      if (!evidence) return undefined;
      unusual = mergeNumbers(unusual, evidence);
    }
  }
  return mergeNumbers(unusual, { traits: scale > 0 ? FRACTION : 0, wholeDigits, scale });
}

/** The type that keeps every digit of every value, if there is one. */
export function numberTypeOf({ traits, wholeDigits, scale }: NumberEvidence): DataType | undefined {
  if (traits & SPACED_GROUPS && !(traits & FRACTION)) return undefined;
  if (!(traits & (FRACTION | FLOATING | PAST_BIGINT))) return BIGINT;
  const fitsDecimal = wholeDigits + scale <= MAX_DECIMAL_PRECISION;
  if (!(traits & PAST_DOUBLE) && traits & (FRACTION | FLOATING) && wholeDigits + scale < 300) return DOUBLE;
  return fitsDecimal && !(traits & FLOATING) ? decimal(MAX_DECIMAL_PRECISION, scale) : undefined;
}
