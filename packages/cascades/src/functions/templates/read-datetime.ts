import { PlanisphereError } from '../../errors.js';
import {
  astronomicalYearOf,
  dateFromParts,
  isCalendarDay,
  JULIAN_DAY_OF_1970,
  mondayOf,
  MONTH_NAMES,
  WEEKDAY_NAMES,
} from '../../types/calendar.js';
import { quoted } from '../../types/failures.js';
import { checkedDate, clockMicros, MICROS_PER_DAY, MICROS_PER_SECOND } from '../../types/timestamp.js';
import { ROMAN_MONTHS, type TemplateItem } from './datetime-template.js';

type Part =
  | 'year'
  | 'month'
  | 'day'
  | 'dayOfYear'
  | 'week'
  | 'isoWeek'
  | 'isoWeekday'
  | 'julian'
  | 'era'
  | 'hour'
  | 'hourOfHalf'
  | 'half'
  | 'minute'
  | 'second'
  | 'secondOfDay'
  | 'micros'
  | 'zoneHour'
  | 'zoneMinute'
  | 'ignored';
type Parts = Partial<Record<Part, number>>;

/** The part that each field gives, and its digits when another number follows at once. */
const NUMBER_FIELDS = new Map(
  Object.entries<readonly [Part, number]>({
    YYYY: ['year', 4],
    YYY: ['year', 3],
    YY: ['year', 2],
    Y: ['year', 1],
    IYYY: ['year', 4],
    IYY: ['year', 3],
    IY: ['year', 2],
    I: ['year', 1],
    MM: ['month', 2],
    DD: ['day', 2],
    DDD: ['dayOfYear', 3],
    WW: ['week', 2],
    IW: ['isoWeek', 2],
    ID: ['isoWeekday', 1],
    J: ['julian', 7],
    D: ['ignored', 1],
    Q: ['ignored', 1],
    HH24: ['hour', 2],
    HH12: ['hourOfHalf', 2],
    HH: ['hourOfHalf', 2],
    MI: ['minute', 2],
    SS: ['second', 2],
    SSSS: ['secondOfDay', 5],
    SSSSS: ['secondOfDay', 5],
    MS: ['micros', 3],
    US: ['micros', 6],
    FF1: ['micros', 1],
    FF2: ['micros', 2],
    FF3: ['micros', 3],
    FF4: ['micros', 4],
    FF5: ['micros', 5],
    FF6: ['micros', 6],
    TZH: ['zoneHour', 2],
    TZM: ['zoneMinute', 2],
  }),
);

const abbreviated = (names: readonly string[]): string[] => names.map((name) => name.slice(0, 3));

/** The part that each field gives, and its words for the values from 1 on. Dots are left out of the names. */
const WORD_FIELDS = new Map(
  Object.entries<readonly [Part, readonly string[]]>({
    MONTH: ['month', MONTH_NAMES],
    MON: ['month', abbreviated(MONTH_NAMES)],
    RM: ['month', ROMAN_MONTHS],
    DAY: ['ignored', WEEKDAY_NAMES],
    DY: ['ignored', abbreviated(WEEKDAY_NAMES)],
    AM: ['half', ['AM', 'PM']],
    PM: ['half', ['AM', 'PM']],
    AD: ['era', ['AD', 'BC']],
    BC: ['era', ['AD', 'BC']],
  }),
);
const [AFTERNOON, BEFORE_CHRIST] = [2, 2];

type Field = TemplateItem & { kind: 'field' };
type Refusal = (reason: string) => Error;

/** A year of few digits is the one nearest to 2020. */
function fullYear(year: number): number {
  if (year < 100) return year + (year < 70 ? 2000 : 1900);
  return year + (year < 520 ? 2000 : 1000);
}

function startsWithDigit(item: TemplateItem | undefined): boolean {
  return item?.kind === 'field' ? NUMBER_FIELDS.has(item.name) : /^\d/.test(item?.text ?? '');
}

class TemplateReader {
  private readonly parts: Parts = {};
  private skippedMinus = false;

  constructor(
    private rest: string,
    private readonly refuse: Refusal,
  ) {}

  read(template: readonly TemplateItem[]): Parts {
    template.forEach((item, i) => {
      if (this.rest.trim() === '') return;
      if (item.kind === 'field') this.readField(item, startsWithDigit(template[i + 1]));
      else if (item.isQuoted) this.rest = this.rest.slice(item.text.length);
      else this.skippedMinus = this.take(/^[\p{L}\d]/u.test(item.text) ? /^./su : /^ *[^\p{L}\d ]?/u).endsWith('-');
    });
    return this.parts;
  }

  private take(pattern: RegExp): string {
    const taken = pattern.exec(this.rest)?.[0] ?? '';
    this.rest = this.rest.slice(taken.length);
    return taken;
  }

  private readField(field: Field, numberFollows: boolean): void {
    this.take(/^\s*/);
    const number = NUMBER_FIELDS.get(field.name);
    const word = WORD_FIELDS.get(field.name.replaceAll('.', ''));
    if (number)
      this.parts[number[0]] = this.readNumber(field, number, numberFollows && !field.isTight && field.ordinal === '');
    else if (word) this.parts[word[0]] = this.readWord(field, word[1]);
    else throw new PlanisphereError('UNSUPPORTED', `the template field ${field.written} is supported only in to_char`);
  }

  private readNumber({ written, ordinal }: Field, [part, width]: readonly [Part, number], isFixed: boolean): number {
    const isNegative = part === 'zoneHour' && (this.take(/^[+-]/) === '-' || this.skippedMinus);
    const digits = this.take(isFixed ? new RegExp(`^\\d{${width}}`) : /^\d+/);
    if (digits === '') throw this.refuse(`expected digits for ${written} at ${quoted(this.rest)}`);
    if (ordinal !== '') this.take(/^../);
    if (part === 'micros') return Math.round(Number(`.${digits}`) * MICROS_PER_SECOND);
    if (part === 'year' && width < 4 && digits.length < 4) return fullYear(Number(digits));
    return isNegative ? -Number(digits) : Number(digits);
  }

  private readWord({ name, written }: Field, words: readonly string[]): number {
    const spellings = words.map((word) => (name.includes('.') ? word.replace(/./g, '$&.') : word).toLowerCase());
    const [longest] = spellings
      .filter((word) => this.rest.toLowerCase().startsWith(word))
      .sort((a, b) => b.length - a.length);
    if (longest === undefined) throw this.refuse(`expected a word for ${written} at ${quoted(this.rest)}`);
    this.rest = this.rest.slice(longest.length);
    return spellings.indexOf(longest) + 1;
  }
}

function dateOfParts(parts: Parts, refuse: Refusal): number {
  const { month = 1, day = 1, week, isoWeek, isoWeekday = 1, julian } = parts;
  if (julian !== undefined) return julian - JULIAN_DAY_OF_1970;
  const year = parts.era === BEFORE_CHRIST ? 1 - (parts.year ?? 1) : (parts.year ?? 0);
  if (isoWeek !== undefined) return mondayOf(dateFromParts(year, 1, 4)) + (isoWeek - 1) * 7 + isoWeekday - 1;
  const dayOfYear = week === undefined ? parts.dayOfYear : week * 7 - 6;
  const date = dayOfYear === undefined ? dateFromParts(year, month, day) : dateFromParts(year, 1, dayOfYear);
  if (!isCalendarDay(year, month, day) || astronomicalYearOf(date) !== year) throw refuse('there is no such day');
  return date;
}

function timeOfParts(parts: Parts, refuse: Refusal): number {
  const { half, minute = 0, second = 0, secondOfDay = 0, micros = 0 } = parts;
  const written = parts.hourOfHalf ?? parts.hour;
  const isOfHalfDay = written !== undefined && (half !== undefined || parts.hourOfHalf !== undefined);
  if (isOfHalfDay && (written < 1 || written > 12))
    throw refuse(`hour ${written} is not on the 12-hour clock; use HH24`);
  const hour = isOfHalfDay ? (written % 12) + (half === AFTERNOON ? 12 : 0) : (written ?? 0);
  const time = clockMicros(hour, minute, (second + secondOfDay) * MICROS_PER_SECOND + micros);
  if (minute > 59 || second > 59 || time >= MICROS_PER_DAY) throw refuse('there is no such time');
  return time;
}

/** The date in a text, and the microseconds from its midnight to the time in UTC. */
export function readMoment(text: string, template: readonly TemplateItem[]): readonly [date: number, micros: number] {
  const refuse: Refusal = (reason) =>
    new PlanisphereError('INVALID_VALUE', `${quoted(text)} does not fit the template: ${reason}`);
  const parts = new TemplateReader(text, refuse).read(template);
  const { zoneHour = 0, zoneMinute = 0 } = parts;
  const offset = clockMicros(zoneHour, zoneHour < 0 || Object.is(zoneHour, -0) ? -zoneMinute : zoneMinute, 0);
  return [checkedDate(dateOfParts(parts, refuse)), timeOfParts(parts, refuse) - offset];
}
