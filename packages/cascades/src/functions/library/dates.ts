import { cast } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import {
  astronomicalYearOf,
  dateFromParts,
  dayOfDate,
  daysInMonth,
  isCalendarDay,
  mondayOf,
  monthOfDate,
} from '../../types/calendar.js';
import { DATE, type DataType, TIMESTAMPTZ } from '../../types/data-type.js';
import { invalidArgument, outOfRange } from '../../types/failures.js';
import { roundToEven } from '../../types/float.js';
import {
  addIntegers,
  divideFlooring,
  multiplyIntegers,
  subtractIntegers,
  wholeToInteger,
} from '../../types/integer.js';
import {
  DAYS_PER_MONTH,
  intervalLength,
  intervalOfLength,
  makeInterval,
  negateInterval,
} from '../../types/interval.js';
import { TIME_UNITS, type TimeUnit } from '../../types/time-units.js';
import { fromLocalTime, timeZoneNamed, toLocalTime } from '../../types/time-zone.js';
import {
  checkedDate,
  checkedTimestamp,
  clockMicros,
  dateOfTimestamp,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  timeOfTimestamp,
  timestampAt,
} from '../../types/timestamp.js';
import type { Integer, Interval } from '../../types/value.js';
import {
  type Caller,
  expansion,
  optionalAfter,
  overload,
  rememberingLast,
  type ScalarFunction,
  typedOverload,
} from '../definition.js';
import { TIMESTAMP_KINDS } from './arithmetic.js';
import { unknownUnit } from './date-parts.js';

function unitFinder(type: DataType): (written: string) => TimeUnit {
  const units = [...TIME_UNITS].filter(([, unit]) => type.kind !== 'interval' || unit.name !== 'week');
  const known = new Map(units);
  return rememberingLast((written) => {
    const unit = known.get(written.toLowerCase());
    if (unit === undefined) throw unknownUnit(written, type, [...new Set(units.map(([, { name }]) => name))]);
    return unit;
  });
}

function truncateDate(date: number, { name, months }: TimeUnit): number {
  if (months === 0) return name === 'week' ? mondayOf(date) : date;
  // Centuries and millennia start in a year that ends in 1.
  const firstMonth = months > 120 ? 12 : 0;
  const elapsed = astronomicalYearOf(date) * 12 + monthOfDate(date) - 1 - firstMonth;
  const start = Math.floor(elapsed / months) * months + firstMonth;
  const year = Math.floor(start / 12);
  return dateFromParts(year, start - year * 12 + 1, 1);
}

function truncateTimestamp(timestamp: Integer, unit: TimeUnit): Integer {
  const time = timeOfTimestamp(timestamp);
  return timestampAt(truncateDate(dateOfTimestamp(timestamp), unit), time - (time % (unit.micros || MICROS_PER_DAY)));
}

function truncateInterval({ months, days, micros }: Interval, unit: TimeUnit): Interval {
  if (unit.months > 0) return makeInterval(months - (months % unit.months), 0, 0);
  return makeInterval(months, days, unit.micros > 0 ? micros - (micros % unit.micros) : 0);
}

function truncating<Source>(
  truncate: (source: Source, unit: TimeUnit) => Source,
): (argTypes: readonly DataType[]) => (unit: string, source: Source) => Source {
  return ([, type]) => {
    const unitOf = unitFinder(type);
    return (unit, source) => truncate(source, unitOf(unit));
  };
}

function bin(stride: Interval, source: Integer, origin: Integer): Integer {
  const length = intervalLength(stride);
  if (stride.months !== 0 || length <= 0)
    throw invalidArgument('the stride of date_bin must be above zero, and without months');
  return checkedTimestamp(
    addIntegers(origin, multiplyIntegers(divideFlooring(subtractIntegers(source, origin), length), length)),
  );
}

/** Subtracts field by field. A borrowed month is as long as the month of the earlier timestamp. */
function age(later: Integer, earlier: Integer): Interval {
  if (later < earlier) return negateInterval(age(earlier, later));
  const [to, from] = [dateOfTimestamp(later), dateOfTimestamp(earlier)];
  const micros = timeOfTimestamp(later) - timeOfTimestamp(earlier);
  const days = dayOfDate(to) - dayOfDate(from) - Number(micros < 0);
  const months =
    (astronomicalYearOf(to) - astronomicalYearOf(from)) * 12 + monthOfDate(to) - monthOfDate(from) - Number(days < 0);
  const borrowedDays = days < 0 ? daysInMonth(astronomicalYearOf(from), monthOfDate(from)) : 0;
  return makeInterval(months, days + borrowedDays, timeOfTimestamp(micros));
}

function makeDate(written: number, month: number, day: number): number {
  const year = written < 0 ? written + 1 : written;
  if (written === 0 || !isCalendarDay(year, month, day))
    throw invalidArgument(`there is no day ${day} in month ${month} of year ${written}`);
  return checkedDate(dateFromParts(year, month, day));
}

function makeTime(hours: number, minutes: number, seconds: number): number {
  const time = clockMicros(hours, minutes, roundToEven(seconds * MICROS_PER_SECOND));
  const isValid = hours >= 0 && minutes >= 0 && minutes < 60 && seconds >= 0 && seconds <= 60 && time <= MICROS_PER_DAY;
  if (!isValid) throw invalidArgument(`there is no time ${hours}:${minutes}:${seconds}`);
  return time;
}

function makeTimestamp(
  year: number,
  month: number,
  day: number,
  hours: number,
  minutes: number,
  seconds: number,
  zone = 'UTC',
): Integer {
  return fromLocalTime(timestampAt(makeDate(year, month, day), makeTime(hours, minutes, seconds)), timeZoneNamed(zone));
}

function intervalOfFields(years = 0, months = 0, weeks = 0, days = 0, hours = 0, minutes = 0, seconds = 0): Interval {
  return makeInterval(
    years * 12 + months,
    weeks * 7 + days,
    clockMicros(hours, minutes, roundToEven(seconds * MICROS_PER_SECOND)),
  );
}

export function timestampOfEpoch(seconds: number): Integer {
  const micros = roundToEven(seconds * MICROS_PER_SECOND);
  if (!Number.isFinite(micros)) throw outOfRange(TIMESTAMPTZ);
  return checkedTimestamp(wholeToInteger(micros));
}

function justifyHours(interval: Interval): Interval {
  return { ...intervalOfLength(intervalLength({ ...interval, months: 0 })), months: interval.months };
}

function justifyDays({ months, days, micros }: Interval): Interval {
  const total = months * DAYS_PER_MONTH + days;
  return makeInterval(Math.trunc(total / DAYS_PER_MONTH), total % DAYS_PER_MONTH, micros);
}

function justifying(
  name: string,
  description: string,
  [given, result]: readonly [string, string],
  run: (interval: Interval) => Interval,
): ScalarFunction {
  return {
    name,
    description,
    example: [`${name}(INTERVAL '${given}')`, result],
    mayFail: true,
    overloads: [overload(['interval'], 'interval', run)],
  };
}

function inZone(convert: typeof toLocalTime): () => (zone: string, timestamp: Integer) => Integer {
  return () => {
    const zoneOf = rememberingLast(timeZoneNamed);
    return (zone, timestamp) => convert(timestamp, zoneOf(zone));
  };
}

type End = Integer | null;

/** A period runs up to its end, but not including it; one with a single known end starts there. */
function overlaps(...ends: End[]): boolean | null {
  const ordered = (a: End, b: End): readonly [End, End] => (a === null || (b !== null && a > b) ? [b, a] : [a, b]);
  const [[start1, end1], [start2, end2]] = [ordered(ends[0], ends[1]), ordered(ends[2], ends[3])];
  if (start1 === null || start2 === null) return null;
  const isOpen = end1 === null || end2 === null;
  if (start1 === start2) return isOpen ? null : true;
  const [laterStart, earlierEnd] = start1 > start2 ? [start1, end2] : [start2, end1];
  if (earlierEnd !== null && laterStart < earlierEnd) return true;
  return isOpen ? null : false;
}

function overlapsWithLengths(args: readonly Scalar[], call: Caller): Scalar {
  return call('overlaps', ...args.map((arg, i) => (arg.type.kind === 'interval' ? call('+', args[i - 1], arg) : arg)));
}

const TIMESTAMP_FIELDS = ['integer', 'integer', 'integer', 'integer', 'integer', 'double'] as const;
const PERIOD_KINDS = [...TIMESTAMP_KINDS, 'time'] as const;

export const DATE_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'date_trunc',
    description: 'Cuts back to the start of a unit, from `microseconds` to `millennium`. Weeks start on Monday.',
    example: ["date_trunc('month', TIMESTAMP '2024-02-29 10:20:30')", '2024-02-01 00:00:00'],
    mayFail: true,
    overloads: [
      ...TIMESTAMP_KINDS.map((kind) => typedOverload(['text', kind], kind, truncating(truncateTimestamp))),
      typedOverload(['text', 'interval'], 'interval', truncating(truncateInterval)),
      expansion(['text', 'timestamptz', 'text'], 'timestamptz', ([unit, instant, zone], call) =>
        call('timezone', zone, call('date_trunc', unit, call('timezone', zone, instant))),
      ),
    ],
  },
  {
    name: 'date_bin',
    description: 'Cuts back to a whole number of strides from an origin.',
    example: ["date_bin('15 minutes', TIMESTAMP '2024-02-29 10:20:30', TIMESTAMP '2000-01-01')", '2024-02-29 10:15:00'],
    mayFail: true,
    overloads: TIMESTAMP_KINDS.map((kind) => overload(['interval', kind, kind], kind, bin)),
  },
  {
    name: 'age',
    description:
      'The first timestamp less the second, in years, months and days. With one, the time from it to the start of today.',
    example: ["age(DATE '2001-04-10', DATE '1957-06-13')", '43 years 9 mons 27 days'],
    volatility: 'stable',
    overloads: TIMESTAMP_KINDS.flatMap((kind) => [
      expansion([kind, kind], 'interval', ([later, earlier], call) => call('age_between', later, earlier)),
      expansion([kind], 'interval', ([earlier], call) => call('age_between', call('current_date'), earlier)),
    ]),
  },
  {
    name: 'age_between',
    description: 'The form of age that does not read the clock.',
    overloads: TIMESTAMP_KINDS.map((kind) => overload([kind, kind], 'interval', age)),
  },
  {
    name: 'timezone',
    description: "`t AT TIME ZONE zone`: the zone's local time at an instant, or the instant of a local time.",
    example: ["TIMESTAMPTZ '2024-07-01 12:00Z' AT TIME ZONE 'America/New_York'", '2024-07-01 08:00:00'],
    mayFail: true,
    overloads: [
      typedOverload(['text', 'timestamptz'], 'timestamp', inZone(toLocalTime)),
      typedOverload(['text', 'timestamp'], 'timestamptz', inZone(fromLocalTime)),
    ],
  },
  {
    name: 'overlaps',
    description: 'Whether two periods, each a start and an end or a length, share a moment.',
    example: ["(DATE '2024-01-01', DATE '2024-02-01') OVERLAPS (DATE '2024-02-01', DATE '2024-03-01')", 'f'],
    seesNulls: true,
    overloads: PERIOD_KINDS.flatMap((kind) => [
      overload([kind, kind, kind, kind], 'boolean', overlaps),
      expansion([kind, 'interval', kind, kind], 'boolean', overlapsWithLengths),
      expansion([kind, kind, kind, 'interval'], 'boolean', overlapsWithLengths),
      expansion([kind, 'interval', kind, 'interval'], 'boolean', overlapsWithLengths),
    ]),
  },
  {
    name: 'date',
    description: 'A cast to DATE.',
    example: ["date(TIMESTAMP '2024-02-29 10:20')", '2024-02-29'],
    overloads: [expansion(['any'], 'date', ([value]) => cast(value, DATE))],
  },
  {
    name: 'make_date',
    description: 'The date of a year, month and day.',
    example: ['make_date(2024, 2, 29)', '2024-02-29'],
    mayFail: true,
    overloads: [overload(['integer', 'integer', 'integer'], 'date', makeDate)],
  },
  {
    name: 'make_time',
    description: 'The time of an hour, minute and second.',
    example: ['make_time(8, 15, 23.5)', '08:15:23.5'],
    mayFail: true,
    overloads: [overload(['integer', 'integer', 'double'], 'time', makeTime)],
  },
  {
    name: 'make_timestamp',
    description: 'The timestamp of a year, month, day, hour, minute and second.',
    example: ['make_timestamp(2024, 2, 29, 8, 15, 0)', '2024-02-29 08:15:00'],
    mayFail: true,
    overloads: [overload(TIMESTAMP_FIELDS, 'timestamp', makeTimestamp)],
  },
  {
    name: 'make_timestamptz',
    description: 'The same in a time zone, which is UTC by default.',
    example: ["make_timestamptz(2024, 2, 29, 8, 15, 0, 'Asia/Tokyo')", '2024-02-28 23:15:00+00'],
    mayFail: true,
    overloads: optionalAfter(
      TIMESTAMP_FIELDS.length,
      overload([...TIMESTAMP_FIELDS, 'text'], 'timestamptz', makeTimestamp),
    ),
  },
  {
    name: 'make_interval',
    description: 'The interval of years, months, weeks, days, hours, minutes and seconds.',
    example: ['make_interval(0, 1, 0, 10)', '1 mon 10 days'],
    mayFail: true,
    overloads: optionalAfter(0, overload(['integer', ...TIMESTAMP_FIELDS], 'interval', intervalOfFields)),
  },
  justifying('justify_hours', 'Turns each 24 hours into a day.', ['27 hours', '1 day 03:00:00'], justifyHours),
  justifying('justify_days', 'Turns each 30 days into a month.', ['35 days', '1 mon 5 days'], justifyDays),
  justifying(
    'justify_interval',
    'Does both, and gives all parts one sign.',
    ['1 mon -1 hour', '29 days 23:00:00'],
    (interval) => justifyDays(intervalOfLength(intervalLength(interval))),
  ),
];
