import { INTERVAL } from './data-type.js';
import { outOfRange } from './failures.js';
import { roundToEven } from './float.js';
import { addIntegers, multiplyIntegers, subtractIntegers } from './integer.js';
import { dateOfTimestamp, MICROS_PER_DAY, timeOfTimestamp } from './timestamp.js';
import type { Integer, Interval } from './value.js';

/** The length of a month wherever an interval has no date to count from. */
export const DAYS_PER_MONTH = 30;

export const ZERO_INTERVAL: Interval = { months: 0, days: 0, micros: 0 };

/** Fails unless the months and days fit 32 bits and the microseconds are a safe integer. */
export function makeInterval(months: number, days: number, micros: number): Interval {
  if ((months | 0) !== months || (days | 0) !== days || !Number.isSafeInteger(micros)) throw outOfRange(INTERVAL);
  return { months: months | 0, days: days | 0, micros: micros + 0 };
}

export function addIntervals(a: Interval, b: Interval): Interval {
  return makeInterval(a.months + b.months, a.days + b.days, a.micros + b.micros);
}

export function negateInterval({ months, days, micros }: Interval): Interval {
  return makeInterval(-months, -days, -micros);
}

/** The length in microseconds, by which intervals compare. */
export function intervalLength({ months, days, micros }: Interval): Integer {
  return addIntegers(multiplyIntegers(months * DAYS_PER_MONTH + days, MICROS_PER_DAY), micros);
}

function roundToMillionths(value: number): number {
  return roundToEven(value * 1e6) / 1e6;
}

/** Multiplies or divides each part. Fractions of months spill into days, and fractions of days into the time. */
export function scaleInterval(interval: Interval, scale: (part: number) => number): Interval {
  const [months, days] = [scale(interval.months), scale(interval.days)];
  const spiltDays = roundToMillionths((months % 1) * DAYS_PER_MONTH);
  const spiltMicros = roundToEven(((days % 1) + (spiltDays % 1)) * MICROS_PER_DAY);
  return makeInterval(
    Math.trunc(months),
    Math.trunc(days) + Math.trunc(spiltDays) + Math.trunc(spiltMicros / MICROS_PER_DAY),
    roundToEven(scale(interval.micros) + (spiltMicros % MICROS_PER_DAY)),
  );
}

/** A length as whole days and a time of the same sign. */
export function intervalOfLength(length: Integer): Interval {
  const [days, micros] = [dateOfTimestamp(length), timeOfTimestamp(length)];
  return days < 0 && micros > 0 ? makeInterval(0, days + 1, micros - MICROS_PER_DAY) : makeInterval(0, days, micros);
}

export function timestampDifference(a: Integer, b: Integer): Interval {
  return intervalOfLength(subtractIntegers(a, b));
}
