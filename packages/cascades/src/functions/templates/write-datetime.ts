import {
  centuryOfDate,
  dayOfDate,
  dayOfYear,
  isoWeekdayOf,
  isoWeekOf,
  isoYearOf,
  JULIAN_DAY_OF_1970,
  MONTH_NAMES,
  monthOfDate,
  quarterOfDate,
  WEEKDAY_NAMES,
  weekdayOf,
  yearOfDate,
} from '../../types/calendar.js';
import { padded } from '../../types/datetime-text.js';
import { invalidArgument } from '../../types/failures.js';
import { hoursOf, MICROS_PER_SECOND, microsOfMinute, minutesOf } from '../../types/timestamp.js';
import type { Interval } from '../../types/value.js';
import { ordinalSuffix, ROMAN_MONTHS, type TemplateItem } from './datetime-template.js';

/** What a template is filled from. An interval has no date. */
export interface Moment {
  readonly year: number;
  readonly month: number;
  readonly day: number;
  readonly micros: number;
  readonly date?: number;
  readonly zone?: string;
}

export function momentOfDate(date: number, micros: number, zone: string): Moment {
  return { year: Math.abs(yearOfDate(date)), month: monthOfDate(date), day: dayOfDate(date), micros, date, zone };
}

export function momentOfInterval({ months, days, micros }: Interval): Moment {
  return { year: Math.trunc(months / 12), month: months % 12, day: days, micros };
}

function ofDate<Result>(read: (date: number) => Result): (moment: Moment) => Result {
  return ({ date }) => {
    if (date === undefined)
      throw invalidArgument('the template has a field that needs a date, and an interval has none');
    return read(date);
  };
}

type NumberField = readonly [digits: number, read: (moment: Moment) => number];

function fraction(digits: number): NumberField {
  return [digits, ({ micros }) => Math.trunc((micros % MICROS_PER_SECOND) / 10 ** (6 - digits))];
}

function yearFields(letter: string, read: (moment: Moment) => number): [string, NumberField][] {
  return [1, 2, 3, 4].map((digits) => [
    letter.padEnd(digits, 'Y'),
    [digits, digits === 4 ? read : (moment) => read(moment) % 10 ** digits],
  ]);
}

const hourOfHalfDay: NumberField = [2, ({ micros }) => hoursOf(micros) % 12 || 12];
const secondOfDay: NumberField = [1, ({ micros }) => Math.trunc(micros / MICROS_PER_SECOND)];

const NUMBER_FIELDS = new Map<string, NumberField>([
  ...yearFields('Y', ({ year }) => year),
  ...yearFields(
    'I',
    ofDate((date) => Math.abs(isoYearOf(date))),
  ),
  ...[1, 2, 3, 4, 5, 6].map((digits): [string, NumberField] => [`FF${digits}`, fraction(digits)]),
  ...Object.entries<NumberField>({
    HH: hourOfHalfDay,
    HH12: hourOfHalfDay,
    HH24: [2, ({ micros }) => hoursOf(micros)],
    MI: [2, ({ micros }) => minutesOf(micros)],
    SS: [2, ({ micros }) => Math.trunc(microsOfMinute(micros) / MICROS_PER_SECOND)],
    SSSS: secondOfDay,
    SSSSS: secondOfDay,
    MS: fraction(3),
    US: fraction(6),
    MM: [2, ({ month }) => month],
    DD: [2, ({ day }) => day],
    DDD: [3, ofDate(dayOfYear)],
    IDDD: [3, ofDate((date) => (isoWeekOf(date) - 1) * 7 + isoWeekdayOf(date))],
    D: [1, ofDate((date) => weekdayOf(date) + 1)],
    ID: [1, ofDate(isoWeekdayOf)],
    W: [1, ({ day }) => Math.ceil(day / 7)],
    WW: [2, ofDate((date) => Math.ceil(dayOfYear(date) / 7))],
    IW: [2, ofDate(isoWeekOf)],
    CC: [2, ofDate(centuryOfDate)],
    J: [1, ofDate((date) => date + JULIAN_DAY_OF_1970)],
    Q: [1, ofDate(quarterOfDate)],
  }),
]);

const LONGEST_NAME = 'September'.length;
const monthName = ofDate((date) => MONTH_NAMES[monthOfDate(date) - 1]);
const weekdayName = ofDate((date) => WEEKDAY_NAMES[weekdayOf(date)]);
const isBeforeChrist = ofDate((date) => yearOfDate(date) < 0);

function wordOf(name: string, moment: Moment, isTight: boolean): string {
  const filled = (word: string, width: number): string => (isTight ? word : word.padEnd(width));
  const dotted = (word: string): string => (name.includes('.') ? word.replace(/./g, '$&.') : word);
  switch (name) {
    case 'MONTH':
      return filled(monthName(moment), LONGEST_NAME);
    case 'MON':
      return monthName(moment).slice(0, 3);
    case 'DAY':
      return filled(weekdayName(moment), LONGEST_NAME);
    case 'DY':
      return weekdayName(moment).slice(0, 3);
    case 'RM':
      return filled(ROMAN_MONTHS[moment.month - 1] ?? '', 'VIII'.length);
    case 'Y,YYY':
      return `${Math.trunc(moment.year / 1000)},${padded(moment.year % 1000, 3)}`;
    case 'TZ':
      return moment.zone ?? '';
    case 'TZH':
    case 'OF':
      return '+00';
    case 'TZM':
      return '00';
    default:
      if (name.includes('M')) return dotted(hoursOf(moment.micros) % 24 >= 12 ? 'PM' : 'AM');
      return dotted(isBeforeChrist(moment) ? 'BC' : 'AD');
  }
}

function writeItem(item: TemplateItem, moment: Moment): string {
  if (item.kind === 'text') return item.text;
  const { name, written, isTight, ordinal } = item;
  const field = NUMBER_FIELDS.get(name);
  if (field === undefined) {
    const word = wordOf(name, moment, isTight);
    return written === name ? word.toUpperCase() : written[0] === name[0] ? word : word.toLowerCase();
  }
  const value = field[1](moment);
  const isFraction = /^(MS|US|FF)/.test(name);
  return (
    (value < 0 ? '-' : '') +
    padded(Math.abs(value), isTight && !isFraction ? 1 : field[0]) +
    ordinalSuffix(value, ordinal)
  );
}

export function writeMoment(moment: Moment, template: readonly TemplateItem[]): string {
  return template.map((item) => writeItem(item, moment)).join('');
}
