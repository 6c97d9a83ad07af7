import { dateFromParts, daysInMonth } from '@planisphere/cascades';

// Each function reads the bytes from `start` to `end`, and gives NaN for a spelling that it leaves to `parseValue`.

const [PLUS, MINUS, POINT, SLASH, ZERO, COLON, SPACE, LETTER_T, LETTER_Z] = Buffer.from('+-./0: TZ');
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
    const digit = bytes[at] - ZERO;
    if (digit < 0 || digit > 9) return NaN;
    value = value * 10 + digit;
  }
  return value;
}

/** An integer with `scale` digits of fraction, as its unscaled value. */
export function readExact(bytes: Uint8Array, start: number, end: number, scale: number, mark = POINT): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let value = 0;
  let point = end;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (bytes[at] === mark && point === end && at + 1 < end) point = at;
    else return NaN;
  }
  const padding = point === end ? scale : scale - (end - point - 1);
  if (first === end || padding < 0 || padding >= POWERS_OF_TEN.length) return NaN;
  value *= POWERS_OF_TEN[padding];
  return value > Number.MAX_SAFE_INTEGER ? NaN : first > start ? 0 - value : value;
}

/** One division of two exact doubles rounds as the decimal itself does. */
export function readFloat(bytes: Uint8Array, start: number, end: number, mark = POINT): number {
  const first = bytes[start] === MINUS ? start + 1 : start;
  let value = 0;
  let scale = 0;
  for (let at = first; at < end; at++) {
    const digit = bytes[at] - ZERO;
    if (digit >= 0 && digit <= 9) value = value * 10 + digit;
    else if (bytes[at] === mark && scale === 0 && at + 1 < end) scale = end - at - 1;
    else return NaN;
  }
  if (first >= end || scale >= POWERS_OF_TEN.length || value > Number.MAX_SAFE_INTEGER) return NaN;
  return (first > start ? -value : value) / POWERS_OF_TEN[scale];
}

function twoDigits(bytes: Uint8Array, at: number): number {
  const tens = bytes[at] - ZERO;
  const ones = bytes[at + 1] - ZERO;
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
  if (mark < MINUS || mark > SLASH || bytes[split] !== mark || secondLength < 1 || secondLength > 2) return NaN;
  const first = readDigits(bytes, start, split);
  const second = readDigits(bytes, split + 1, end - 5);
  return dayFirst ? dateOf(bytes, end - 4, second, first) : dateOf(bytes, end - 4, first, second);
}

/** YYYY-MM-DD or, if the order is known, the year last. The parts may be set apart by slashes or points. */
export function readDate(bytes: Uint8Array, start: number, end: number, dayFirst?: boolean): number {
  const mark = bytes[start + 4];
  if (end - start === DATE_LENGTH && mark >= MINUS && mark <= SLASH && bytes[start + 7] === mark) {
    return dateOf(bytes, start, twoDigits(bytes, start + 5), twoDigits(bytes, start + 8));
  }
  return dayFirst === undefined || end - start < SHORTEST_DATE ? NaN : readYearLast(bytes, start, end, dayFirst);
}

/** H:MM or HH:MM, and perhaps seconds with up to six digits of fraction. */
export function readTime(bytes: Uint8Array, start: number, end: number): number {
  const colon = bytes[start + 1] === COLON ? start + 1 : start + 2;
  if (end < colon + 3 || bytes[colon] !== COLON) return NaN;
  const hours = readDigits(bytes, start, colon);
  const minutes = twoDigits(bytes, colon + 1);
  if (!(hours < 24 && minutes >= 0 && minutes < 60)) return NaN;
  const micros = (hours * 60 + minutes) * 60e6;
  if (end === colon + 3) return micros;
  const seconds = twoDigits(bytes, colon + 4);
  if (end < colon + 6 || bytes[colon + 3] !== COLON || seconds < 0 || seconds >= 60) return NaN;
  if (end === colon + 6) return micros + seconds * 1e6;
  return bytes[colon + 6] === POINT ? micros + readExact(bytes, colon + 4, end, 6) : NaN;
}

/** Where a timestamp's Z, +HH or +HH:MM starts, or its end. */
export function zoneStart(bytes: Uint8Array, end: number): number {
  if (bytes[end - 1] === LETTER_Z) return end - 1;
  const start = bytes[end - 3] === COLON ? end - OFFSET_LENGTH : end - 3;
  return bytes[start] === PLUS || bytes[start] === MINUS ? start : end;
}

function readOffset(bytes: Uint8Array, start: number, end: number): number {
  if (end - start <= 1) return 0;
  const hours = twoDigits(bytes, start + 1);
  const minutes = end - start === OFFSET_LENGTH ? twoDigits(bytes, start + 4) : 0;
  if (hours < 0 || hours > 14 || minutes < 0 || minutes >= 60) return NaN;
  return (hours * 60 + minutes) * (bytes[start] === MINUS ? -60e6 : 60e6);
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
  while (split < end && bytes[split] !== SPACE && bytes[split] !== LETTER_T) split++;
  if (split >= end) return NaN;
  const zone = zoneStart(bytes, end);
  const offset = readOffset(bytes, zone, end);
  const midnight = readDate(bytes, start, split, dayFirst) * MICROS_A_DAY;
  const micros = midnight + (readTime(bytes, split + 1, zone) - (isInstant || Number.isNaN(offset) ? offset : 0));
  return Number.isSafeInteger(midnight) && Number.isSafeInteger(micros) ? micros : NaN;
}

/** 0, 1, or the start of true or false in any case. */
export function readBoolean(bytes: Uint8Array, start: number, end: number): number {
  if (end - start === 1 && (bytes[start] === ZERO || bytes[start] === ZERO + 1)) return bytes[start] - ZERO;
  if (start === end) return NaN;
  const word = (bytes[start] | LOWER_CASE) === TRUE[0] ? TRUE : FALSE;
  for (let at = start; at < end; at++) if ((bytes[at] | LOWER_CASE) !== word[at - start]) return NaN;
  return word === TRUE ? 1 : 0;
}
