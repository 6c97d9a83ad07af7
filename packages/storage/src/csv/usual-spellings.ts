import { dateFromParts, daysInMonth } from '@planisphere/cascades';

// Each function reads the bytes from `start` to `end`, and gives NaN for a spelling that it leaves to `parseValue`.

const [MINUS, POINT, ZERO, COLON, SPACE, LETTER_T, LETTER_Z] = Buffer.from('-.0: TZ');
const LOWER_CASE = 0x20;
const [TRUE, FALSE] = [Buffer.from('true'), Buffer.from('false')];
const DATE_LENGTH = 'YYYY-MM-DD'.length;
const TIME_LENGTH = 'HH:MM:SS'.length;
const MICROS_A_DAY = 86_400e6;

/** All that a double holds exactly. */
const POWERS_OF_TEN = Float64Array.from({ length: 23 }, (_, exponent) => Number(`1e${exponent}`));

/** Past 2^53 the result is not exact, and callers drop it. */
function readDigits(bytes: Uint8Array, start: number, end: number): number {
  let value = 0;
  for (let at = start; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** An integer with `scale` digits of fraction, as its unscaled value. */
export function readExact(bytes: Uint8Array, start: number, end: number, scale: number): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let value = 0;
  let point = end;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (bytes[at] === POINT && point === end && at + 1 < end) point = at;
    else return NaN;
  }
  const padding = point === end ? scale : scale - (end - point - 1);
  if (first === end || padding < 0 || padding >= POWERS_OF_TEN.length) return NaN;
  value *= POWERS_OF_TEN[padding];
  return value > Number.MAX_SAFE_INTEGER ? NaN : first > start ? 0 - value : value;
}

/** One division of two exact doubles rounds as the decimal itself does. */
export function readFloat(bytes: Uint8Array, start: number, end: number): number {
  let point = start;
  while (point < end && bytes[point] !== POINT) point++;
  const scale = Math.max(0, end - point - 1);
  const digits = readExact(bytes, start, end, scale);
  if (scale >= POWERS_OF_TEN.length || (digits === 0 && bytes[start] === MINUS)) return NaN;
  return digits / POWERS_OF_TEN[scale];
}

/** YYYY-MM-DD */
export function readDate(bytes: Uint8Array, start: number, end: number): number {
  if (end - start !== DATE_LENGTH || bytes[start + 4] !== MINUS || bytes[start + 7] !== MINUS) return NaN;
  const year = readDigits(bytes, start, start + 4);
  const month = readDigits(bytes, start + 5, start + 7);
  const day = readDigits(bytes, start + 8, end);
  if (!(year >= 1 && month >= 1 && month <= 12 && day >= 1)) return NaN;
  return day <= 28 || day <= daysInMonth(year, month) ? dateFromParts(year | 0, month | 0, day | 0) : NaN;
}

/** HH:MM:SS, with up to six digits of fraction. */
export function readTime(bytes: Uint8Array, start: number, end: number): number {
  if (end - start < TIME_LENGTH || bytes[start + 2] !== COLON || bytes[start + 5] !== COLON) return NaN;
  if (end - start > TIME_LENGTH && bytes[start + TIME_LENGTH] !== POINT) return NaN;
  const hours = readDigits(bytes, start, start + 2);
  const minutes = readDigits(bytes, start + 3, start + 5);
  const seconds = readDigits(bytes, start + 6, start + TIME_LENGTH);
  if (!(hours < 24 && minutes < 60 && seconds < 60)) return NaN;
  return (hours * 60 + minutes) * 60e6 + readExact(bytes, start + 6, end, 6);
}

/** A date, a space or T, a time, and perhaps Z. */
export function readTimestamp(bytes: Uint8Array, start: number, end: number): number {
  const split = start + DATE_LENGTH;
  if (split >= end || (bytes[split] !== SPACE && bytes[split] !== LETTER_T)) return NaN;
  const midnight = readDate(bytes, start, split) * MICROS_A_DAY;
  const micros = midnight + readTime(bytes, split + 1, bytes[end - 1] === LETTER_Z ? end - 1 : end);
  return Number.isSafeInteger(midnight) && Number.isSafeInteger(micros) ? micros : NaN;
}

/** 0, 1, or the start of true or false in any case. */
export function readBoolean(bytes: Uint8Array, start: number, end: number): number {
  if (end - start === 1 && (bytes[start] === ZERO || bytes[start] === ZERO + 1)) return bytes[start] - ZERO;
  const word = (bytes[start] | LOWER_CASE) === TRUE[0] ? TRUE : FALSE;
  for (let at = start; at < end; at++) if ((bytes[at] | LOWER_CASE) !== word[at - start]) return NaN;
  return word === TRUE ? 1 : 0;
}
