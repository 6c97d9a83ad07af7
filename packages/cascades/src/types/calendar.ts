// The proleptic Gregorian calendar, in which year 0 is 1 BC. The arithmetic starts each year in March, which puts the
// leap day last, and repeats every era of 400 years.
const DAYS_PER_ERA = 146097;
const DAYS_FROM_ERA_START_TO_1970 = 719468;

export const MONTH_NAMES =
  'January February March April May June July August September October November December'.split(' ');
export const WEEKDAY_NAMES = 'Sunday Monday Tuesday Wednesday Thursday Friday Saturday'.split(' ');

/** The Julian day number of 1 January 1970. */
export const JULIAN_DAY_OF_1970 = 2440588;

/** Days since 1970. The month is 1 to 12; a day past its end runs on into the next. */
export function dateFromParts(year: number, month: number, day: number): number {
  const marchYear = month <= 2 ? year - 1 : year;
  const leapDays = Math.floor(marchYear / 4) - Math.floor(marchYear / 100) + Math.floor(marchYear / 400);
  return marchYear * 365 + leapDays + daysBeforeMarchMonth((month + 9) % 12) + day - 1 - DAYS_FROM_ERA_START_TO_1970;
}

function daysBeforeMarchMonth(marchMonth: number): number {
  return ((153 * marchMonth + 2) / 5) | 0;
}

function marchMonthOf(dayOfMarchYear: number): number {
  return ((5 * dayOfMarchYear + 2) / 153) | 0;
}

function eraOf(date: number): number {
  return Math.floor((date + DAYS_FROM_ERA_START_TO_1970) / DAYS_PER_ERA);
}

function dayOfEraOf(date: number): number {
  return (date + DAYS_FROM_ERA_START_TO_1970 - eraOf(date) * DAYS_PER_ERA) | 0;
}

function yearOfEraOf(dayOfEra: number): number {
  const leapDays = ((dayOfEra / 1460) | 0) - ((dayOfEra / 36524) | 0) + ((dayOfEra / 146096) | 0);
  return ((dayOfEra - leapDays) / 365) | 0;
}

function dayOfMarchYearOf(dayOfEra: number, yearOfEra = yearOfEraOf(dayOfEra)): number {
  return dayOfEra - (365 * yearOfEra + (yearOfEra >> 2) - ((yearOfEra / 100) | 0));
}

/** The year of a date for arithmetic, in which 1 BC is 0. */
export function astronomicalYearOf(date: number): number {
  const dayOfEra = dayOfEraOf(date);
  const yearOfEra = yearOfEraOf(dayOfEra);
  const isJanuaryOrFebruary = dayOfMarchYearOf(dayOfEra, yearOfEra) >= 306;
  return eraOf(date) * 400 + yearOfEra + (isJanuaryOrFebruary ? 1 : 0);
}

/** The year of a date as `extract` gives it, in which 1 BC is -1. */
export function yearOfDate(date: number): number {
  const year = astronomicalYearOf(date);
  return year > 0 ? year : year - 1;
}

/** The month of a date, from 1 to 12. */
export function monthOfDate(date: number): number {
  return ((marchMonthOf(dayOfMarchYearOf(dayOfEraOf(date))) + 2) % 12) + 1;
}

/** The day of the month of a date, from 1. */
export function dayOfDate(date: number): number {
  const dayOfMarchYear = dayOfMarchYearOf(dayOfEraOf(date));
  return dayOfMarchYear - daysBeforeMarchMonth(marchMonthOf(dayOfMarchYear)) + 1;
}

/** The number of days in a month, from 28 to 31. */
export function daysInMonth(year: number, month: number): number {
  return month === 12 ? 31 : dateFromParts(year, month + 1, 1) - dateFromParts(year, month, 1);
}

export function isCalendarDay(year: number, month: number, day: number): boolean {
  return month >= 1 && month <= 12 && day >= 1 && day <= daysInMonth(year, month);
}

export function quarterOfDate(date: number): number {
  return Math.ceil(monthOfDate(date) / 3);
}

export function centuryOfDate(date: number): number {
  const year = yearOfDate(date);
  return Math.sign(year) * Math.ceil(Math.abs(year) / 100);
}

export function dayOfYear(date: number): number {
  return date - dateFromParts(astronomicalYearOf(date), 1, 1) + 1;
}

/** Sunday is 0. */
export function weekdayOf(date: number): number {
  return ((date % 7) + 11) % 7;
}

/** Monday is 1 and Sunday 7. */
export function isoWeekdayOf(date: number): number {
  return weekdayOf(date) || 7;
}

export function mondayOf(date: number): number {
  return date - isoWeekdayOf(date) + 1;
}

/** An ISO week belongs to the year of its Thursday. */
export function isoYearOf(date: number): number {
  return yearOfDate(mondayOf(date) + 3);
}

export function isoWeekOf(date: number): number {
  return Math.ceil(dayOfYear(mondayOf(date) + 3) / 7);
}

/** The same day of a later month, or that month's last day. */
export function addMonths(date: number, months: number): number {
  const total = astronomicalYearOf(date) * 12 + monthOfDate(date) - 1 + months;
  const year = Math.floor(total / 12);
  const month = total - year * 12 + 1;
  return dateFromParts(year, month, Math.min(dayOfDate(date), daysInMonth(year, month)));
}
