import { addMonths, dateFromParts } from './calendar.js';
import { DATE, TIMESTAMP } from './data-type.js';
import { outOfRange } from './failures.js';
import { addIntegers, divideFlooring, multiplyIntegers, remainderOfIntegers } from './integer.js';
import type { Integer, Interval } from './value.js';

export const MICROS_PER_SECOND = 1_000_000;
export const MICROS_PER_MINUTE = 60 * MICROS_PER_SECOND;
export const MICROS_PER_HOUR = 60 * MICROS_PER_MINUTE;
export const MICROS_PER_DAY = 24 * MICROS_PER_HOUR;

const FIRST_DATE = dateFromParts(-4713, 11, 24);
const LAST_DATE = dateFromParts(5874897, 12, 31);
/** The end of the last whole year whose microseconds fit 64 bits. */
const LAST_TIMESTAMP_DATE = dateFromParts(294246, 12, 31);

export function checkedDate(date: number): number {
  if (!(date >= FIRST_DATE && date <= LAST_DATE)) throw outOfRange(DATE);
  return date;
}

export function dateOfTimestamp(timestamp: Integer): number {
  return Number(divideFlooring(timestamp, MICROS_PER_DAY));
}

/** The microseconds since the last midnight. */
export function timeOfTimestamp(timestamp: Integer): number {
  const remainder = Number(remainderOfIntegers(timestamp, MICROS_PER_DAY));
  return remainder < 0 ? remainder + MICROS_PER_DAY : remainder;
}

export function checkedTimestamp(timestamp: Integer): Integer {
  if (typeof timestamp === 'number') return timestamp;
  const date = dateOfTimestamp(timestamp);
  if (date < FIRST_DATE || date > LAST_TIMESTAMP_DATE) throw outOfRange(TIMESTAMP);
  return timestamp;
}

/** The timestamp that lies any number of microseconds after a date's midnight. */
export function timestampAt(date: number, micros: number): Integer {
  return checkedTimestamp(addIntegers(multiplyIntegers(date, MICROS_PER_DAY), micros));
}

/** Adds the months, then the days, then the time. */
export function addInterval(timestamp: Integer, { months, days, micros }: Interval): Integer {
  const date = dateOfTimestamp(timestamp);
  const moved = timestampAt((months === 0 ? date : addMonths(date, months)) + days, timeOfTimestamp(timestamp));
  return checkedTimestamp(addIntegers(moved, micros));
}

export function clockMicros(hours: number, minutes: number, micros: number): number {
  return hours * MICROS_PER_HOUR + minutes * MICROS_PER_MINUTE + micros;
}

// These three also take the time part of an interval, and then keep its sign.

export function hoursOf(micros: number): number {
  return Math.trunc(micros / MICROS_PER_HOUR) + 0;
}

export function minutesOf(micros: number): number {
  return Math.trunc((micros % MICROS_PER_HOUR) / MICROS_PER_MINUTE) + 0;
}

export function microsOfMinute(micros: number): number {
  return (micros % MICROS_PER_MINUTE) + 0;
}
