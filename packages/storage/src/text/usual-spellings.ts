import { dateFromParts, daysInMonth } from '@planisphere/cascades';
import { Ascii } from './ascii.js';

// Each function reads the bytes from `start` to `end`, and gives NaN for a spelling that it leaves to `parseValue`.

const LOWER_CASE = 0x20;
const [TRUE, FALSE] = [Buffer.from('true'), Buffer.from('false')];
const DATE_LENGTH = 'YYYY-MM-DD'.length;
const SHORTEST_DATE = 'D/M/YYYY'.length;
const OFFSET_LENGTH = '+HH:MM'.length;
const MICROS_A_DAY = 86_400e6;

/** All that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Past 2^53 the result is not exact, and callers drop it. */
function readDigits(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - Ascii.Zero;
    if (digit < 0 || digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** Up to four digits in a word's low bytes, or -1. It has no loop, whose end a processor could not predict. */
function readWordOfDigits(word: number, length: number): number {
  const digits = (word ^ 0x30303030) << (32 - 8 * length);
  if (((digits | (digits + 0x06060606)) & 0xf0f0f0f0) !== 0) return -1;
  const pairs = (Math.imul(digits, 10) + (digits >> 8)) & 0x00ff00ff;
  return (pairs & 0xff) * 100 + (pairs >> 16);
}

/** One to eight digits, or else a number below zero. */
export function readShortDigits(view: DataView, start: number, end: number): number {
  const length = end - start;
  if (length < 1 || length > 8) return -1;
  if (length <= 4) return readWordOfDigits(view.getInt32(start, true), length);
  const low = readWordOfDigits(view.getInt32(end - 4, true), 4);
  return low < 0 ? -1 : readWordOfDigits(view.getInt32(start, true), length - 4) * 10_000 + low;
}

/** An integer with `scale` digits of fraction, as its unscaled value. */
export function readExact(
  bytes: Uint8Array,
  start: number,
  end: number,
  scale: number,
  mark: number = Ascii.Point,
): number {
  const first = bytes[start] === Ascii.Minus ? start + 1 : start;
  let value = 0;
  let point = end;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - Ascii.Zero;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (bytes[at] === mark && point === end && at + 1 < end) point = at;
    else return NaN;
  }
  const padding = point === end ? scale : scale - (end - point - 1);
  if (first === end || padding < 0 || padding >= POWERS_OF_TEN.length) return NaN;
  value *= POWERS_OF_TEN[padding];
  return value > Number.MAX_SAFE_INTEGER ? NaN : first > start ? 0 - value : value;
}

/** The upper half of a double's bits, so that a product of two halves is exact (Dekker). */
function upperHalf(value: number): number {
  const spread = value * (2 ** 27 + 1);
  return spread - (spread - value);
}

/** What rounding took from `a * b`. */
function productError(a: number, b: number): number {
  const upperA = upperHalf(a);
  const upperB = upperHalf(b);
  return upperA * upperB - a * b + upperA * (b - upperB) + (a - upperA) * upperB + (a - upperA) * (b - upperB);
}

/** `(head * shift + tail) / divisor` in twice a double's precision. NaN if that is too near a tie to round surely. */
function divideLongDigits(head: number, shift: number, tail: number, divisor: number): number {
  const quotient = (head * shift) / divisor;
  const rest = head * shift - quotient * divisor - productError(quotient, divisor) + (productError(head, shift) + tail);
  const correction = rest / divisor;
  const doubt = quotient * 2 ** -80;
  return quotient + (correction - doubt) === quotient + (correction + doubt) ? quotient + correction : NaN;
}

/** One division of two exact doubles rounds as the decimal itself does. A few more digits go into a second number. */
export function readFloat(bytes: Uint8Array, start: number, end: number, mark: number = Ascii.Point): number {
  const first = bytes[start] === Ascii.Minus ? start + 1 : start;
  let head = 0;
  let tail = 0;
  let shift = 1;
  let scale = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - Ascii.Zero;
    if (digit >>> 0 > 9) {
      if (bytes[at] !== mark || scale > 0 || at + 1 === end) return NaN;
      scale = end - at - 1;
    } else if (head < 1e14) head = head * 10 + digit;
    else {
      tail = tail * 10 + digit;
      shift *= 10;
    }
  }
  if (first >= end || scale >= POWERS_OF_TEN.length || shift > 1e6) return NaN;
  const value = shift === 1 ? head / POWERS_OF_TEN[scale] : divideLongDigits(head, shift, tail, POWERS_OF_TEN[scale]);
  return first > start ? -value : value;
}

function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - Ascii.Zero;
  const ones = bytes[at + 1] - Ascii.Zero;
  // Far enough below zero to make a year negative too, and still an integer.
  return tens >>> 0 <= 9 && ones >>> 0 <= 9 ? 10 * tens + ones : -10_000;
}

function dateOf(bytes: Uint8Array, yearAt: number, month: number, day: number): number {
  const year = 100 * twoDigits(bytes, yearAt) + twoDigits(bytes, yearAt + 2);
  if (!(year >= 1 && month >= 1 && month <= 12 && day >= 1)) return NaN;
  return day <= 28 || day <= daysInMonth(year, month) ? dateFromParts(year, month | 0, day | 0) : NaN;
}

function readYearLast(bytes: Uint8Array, start: number, end: number, dayFirst: boolean): number {
  const mark = bytes[end - 5];
  const split = bytes[start + 1] === mark ? start + 1 : start + 2;
  const secondLength = end - 5 - (split + 1);
  if (mark < Ascii.Minus || mark > Ascii.Slash || bytes[split] !== mark || secondLength < 1 || secondLength > 2)
    return NaN;
  const first = readDigits(bytes, start, split);
  const second = readDigits(bytes, split + 1, end - 5);
  return dayFirst ? dateOf(bytes, end - 4, second, first) : dateOf(bytes, end - 4, first, second);
}

/** YYYY-MM-DD or, if the order is known, the year last. The parts may be set apart by slashes or points. */
export function readDate(bytes: Uint8Array, start: number, end: number, dayFirst?: boolean): number {
  const mark = bytes[start + 4];
  if (end - start === DATE_LENGTH && mark >= Ascii.Minus && mark <= Ascii.Slash && bytes[start + 7] === mark) {
    return dateOf(bytes, start, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8));
  }
  return dayFirst === undefined || end - start < SHORTEST_DATE ? NaN : readYearLast(bytes, start, end, dayFirst);
}

/** H:MM or HH:MM, and perhaps seconds with up to six digits of fraction. */
export function readTime(bytes: Uint8Array, start: number, end: number): number {
  const colon = bytes[start + 1] === Ascii.Colon ? start + 1 : start + 2;
  if (end < colon + 3 || bytes[colon] !== Ascii.Colon) return NaN;
  const hours = readDigits(bytes, start, colon);
  const minutes = twoDigits(bytes, colon + 1);
  if (!(hours < 24 && minutes >= 0 && minutes < 60)) return NaN;
  const micros = (hours * 60 + minutes) * 60e6;
  if (end === colon + 3) return micros;
  const seconds = twoDigits(bytes, colon + 4);
  if (end < colon + 6 || bytes[colon + 3] !== Ascii.Colon || seconds < 0 || seconds >= 60) return NaN;
  if (end === colon + 6) return micros + seconds * 1e6;
  return bytes[colon + 6] === Ascii.Point ? micros + readExact(bytes, colon + 4, end, 6) : NaN;
}

/** Where a timestamp's Z, +HH or +HH:MM starts, or its end. */
export function zoneStart(bytes: Uint8Array, end: number): number {
  if (bytes[end - 1] === Ascii.UpperZ) return end - 1;
  const start = bytes[end - 3] === Ascii.Colon ? end - OFFSET_LENGTH : end - 3;
  return bytes[start] === Ascii.Plus || bytes[start] === Ascii.Minus ? start : end;
}

function readOffset(bytes: Uint8Array, start: number, end: number): number {
  if (end - start <= 1) return 0;
  const hours = twoDigits(bytes, start + 1);
  const minutes = end - start === OFFSET_LENGTH ? twoDigits(bytes, start + 4) : 0;
  if (hours < 0 || hours > 14 || minutes < 0 || minutes >= 60) return NaN;
  return (hours * 60 + minutes) * (bytes[start] === Ascii.Minus ? -60e6 : 60e6);
}

/** A date, a space or T, a time, and perhaps a zone, which counts only for an instant. */
export function readTimestamp(
  bytes: Uint8Array,
  start: number,
  end: number,
  dayFirst?: boolean,
  isInstant = false,
): number {
  let split = start + SHORTEST_DATE;
  while (split < end && bytes[split] !== Ascii.Space && bytes[split] !== Ascii.UpperT) split++;
  if (split >= end) return NaN;
  const zone = zoneStart(bytes, end);
  const offset = readOffset(bytes, zone, end);
  const midnight = readDate(bytes, start, split, dayFirst) * MICROS_A_DAY;
  const micros = midnight + (readTime(bytes, split + 1, zone) - (isInstant || Number.isNaN(offset) ? offset : 0));
  return Number.isSafeInteger(midnight) && Number.isSafeInteger(micros) ? micros : NaN;
}

/** 0, 1, or the start of true or false in any case. */
export function readBoolean(bytes: Uint8Array, start: number, end: number): number {
  if (end - start === 1 && (bytes[start] === Ascii.Zero || bytes[start] === Ascii.Zero + 1))
    return bytes[start] - Ascii.Zero;
  if (start === end) return NaN;
  const word = (bytes[start] | LOWER_CASE) === TRUE[0] ? TRUE : FALSE;
  for (let at = start; at < end; at++) if ((bytes[at] | LOWER_CASE) !== word[at - start]) return NaN;
  return word === TRUE ? 1 : 0;
}

/** Writes an integer from 2^53 to nearly 2^63 as `writeWide` does. Gives false for any other text. */
export function readWideInteger(
  bytes: Uint8Array,
  start: number,
  end: number,
  parts: Float64Array,
  at: number,
): boolean {
  const sign = bytes[start] === Ascii.Minus ? -1 : 1;
  const first = sign < 0 ? start + 1 : start;
  if (end - first < 16 || end - first > 19) return false;
  const head = readDigits(bytes, first, end - 4);
  const rounded = head * 10_000;
  if (!(rounded > 2 ** 53 && rounded < 9.2e18)) return false;
  const middle = Math.floor(rounded / 2 ** 48);
  const low = rounded - middle * 2 ** 48 + productError(head, 10_000) + readDigits(bytes, end - 4, end);
  if (!(low > 0 && low < 2 ** 48)) return false;
  parts[at] = sign * low;
  parts[at + 1] = sign * middle;
  return true;
}
