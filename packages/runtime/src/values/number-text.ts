import { dateFromParts, daysInMonth } from '@planisphere/cascades';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import type { TextWriter } from './text.js';

/* Numbers to and from UTF-8 bytes. A reader gives NaN for any but the plainest spelling, which the cast then reads. */

const MINUS = 0x2d;
const POINT = 0x2e;
const ZERO = 0x30;
const MAX_EXACT_DIGITS = 15;
const POWERS_OF_TEN = Float64Array.from({ length: 39 }, (_, exponent) => Number(`1e${exponent}`));

/** Writes a safe integer with its last `scale` digits after a point. */
export function decimalText(writer: TextWriter, value: number, scale: number): Address {
  const magnitude = Math.abs(value);
  let digits = scale + 1;
  while (digits <= MAX_EXACT_DIGITS && POWERS_OF_TEN[digits] <= magnitude) digits++;
  const length = digits + +(value < 0) + +(scale > 0);
  const result = writer.reserve(length);
  const { bytes } = slabAt(result);
  const start = offsetOf(result);
  // In two parts, so that each digit takes only 32-bit arithmetic.
  const high = (magnitude / 1e9) | 0;
  let rest = (magnitude - high * 1e9) | 0;
  bytes[start] = MINUS;
  for (let digit = 0, at = start + length - 1; digit < digits; digit++) {
    if (digit === 9) rest = high;
    const tens = (rest / 10) | 0;
    bytes[at--] = ZERO + rest - 10 * tens;
    rest = tens;
    if (digit + 1 === scale) bytes[at--] = POINT;
  }
  return result;
}

/** Of the number that `readDigits` read last. */
let places = 0;

/** Up to 15 digits as a whole number, passing over a sign and a point that stands between digits. */
function readDigits(address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const end = offsetOf(address) + length;
  const isNegative = length > 0 && bytes[end - length] === MINUS;
  const start = end - length + +isNegative;
  if (start === end || end - start > MAX_EXACT_DIGITS) return NaN;
  let value = 0;
  places = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) value = 10 * value + digit;
    else if (bytes[at] === POINT && places === 0 && at > start && at < end - 1) places = end - 1 - at;
    else return NaN;
  }
  return isNegative ? -value : value;
}

export function readExact(address: Address, length: number, scale: number, limit: number): number {
  const digits = readDigits(address, length);
  if (places > scale) return NaN;
  const value = digits * POWERS_OF_TEN[scale - places] + 0;
  return Math.abs(value) <= limit ? value : NaN;
}

/** Both sides of the division are exact, so it rounds once. */
export function readDouble(address: Address, length: number): number {
  return readDigits(address, length) / POWERS_OF_TEN[places];
}

/** `YYYY-MM-DD`. */
export function readDate(address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const start = offsetOf(address);
  if (length !== 10 || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return NaN;
  const year = readExact(address, 4, 0, 9999);
  const month = readExact(address + 5, 2, 0, 12);
  const day = readExact(address + 8, 2, 0, 31);
  const isValid = year > 0 && month > 0 && day > 0 && (day <= 28 || day <= daysInMonth(year, month));
  return isValid ? dateFromParts(year | 0, month | 0, day | 0) : NaN;
}
