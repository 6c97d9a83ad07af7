import { dateFromParts, dayOfDate, isCalendarDay, MONTH_NAMES, monthOfDate, yearOfDate } from './calendar.js';
import { type DataType, DATE, TIME } from './data-type.js';
import { invalidText } from './failures.js';
import { roundToEven } from './float.js';
import { fromLocalTime, parseOffset, type TimeZone, timeZoneNamed } from './time-zone.js';
import {
  checkedDate,
  clockMicros,
  dateOfTimestamp,
  hoursOf,
  MICROS_PER_DAY,
  MICROS_PER_SECOND,
  microsOfMinute,
  minutesOf,
  timeOfTimestamp,
  timestampAt,
} from './timestamp.js';
import type { Integer } from './value.js';

const YEAR = String.raw`(?<year>\d{3,7})`;
const MONTH_NAME = String.raw`(?<month>[a-z]{3,9})\.?`;
const DAY = String.raw`(?<day>\d\d?)`;
const WEEKDAY = String.raw`(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?`;

const DATE_SPELLINGS = [
  String.raw`${YEAR}[-/.](?<month>\d\d?|[a-z]{3,9})[-/.]${DAY}`,
  String.raw`(?<year>\d{4})(?<month>\d\d)(?<day>\d\d)`,
  `${WEEKDAY}${MONTH_NAME}[- ]${DAY},?[- ]${YEAR}`,
  `${WEEKDAY}${DAY}[- /]?${MONTH_NAME},?[- /]?${YEAR}`,
  String.raw`(?<first>\d\d?)[-/.](?<second>\d\d?)[-/.]${YEAR}`,
].map((source) => new RegExp(String.raw`^${source}(?!\d)(?:,? |t(?=\d))?`));

const CLOCK_SPELLINGS = [
  /^(\d\d?):(\d\d?)(?::(\d\d?(?:\.\d*)?))? ?(?:([ap])m\b)?/,
  /^(\d\d)(\d\d)(\d\d(?:\.\d*)?)?(?!\d)/,
  /^(\d\d?)()() ?([ap])m\b/,
];

/** What a text says; a part that it leaves out is undefined. */
interface Reading {
  readonly date: number | undefined;
  readonly time: number | undefined;
  readonly zone: TimeZone | undefined;
}

type Refusal = (reason?: string) => Error;

function firstMatch(spellings: readonly RegExp[], text: string): RegExpExecArray | undefined {
  for (const spelling of spellings) {
    const match = spelling.exec(text);
    if (match) return match;
  }
  return undefined;
}

function monthAndDay(
  { month, day, first, second }: Record<string, string>,
  refuse: Refusal,
): readonly [number, number] {
  if (first === undefined) {
    return [Number(month) || MONTH_NAMES.findIndex((name) => name.toLowerCase().startsWith(month)) + 1, Number(day)];
  }
  const [low, high] = [Number(first), Number(second)].sort((a, b) => a - b);
  if (high <= 12 && low !== high) throw refuse('either the day or the month could come first; write YYYY-MM-DD');
  return [low, high];
}

function readDate(fields: Record<string, string>, isBeforeChrist: boolean, refuse: Refusal): number {
  const written = Number(fields.year);
  const year = isBeforeChrist ? 1 - written : written;
  const [month, day] = monthAndDay(fields, refuse);
  if (written === 0 || !isCalendarDay(year, month, day)) throw refuse('there is no such day');
  return checkedDate(dateFromParts(year, month, day));
}

function readClock([, ...fields]: RegExpExecArray, refuse: Refusal): number {
  const [hours, minutes, seconds] = fields.map((field) => Number(field ?? 0));
  const half = fields[3];
  const hourOfDay = half === undefined ? hours : (hours % 12) + (half === 'p' ? 12 : 0);
  const time = clockMicros(hourOfDay, minutes, roundToEven(seconds * MICROS_PER_SECOND));
  if (minutes > 59 || seconds >= 61 || time > MICROS_PER_DAY || (half !== undefined && hours > 12))
    throw refuse('there is no such time');
  return time;
}

function readZone(text: string, refuse: Refusal): TimeZone {
  const offset = /^[+-]/.test(text) ? parseOffset(text) : undefined;
  if (offset !== undefined) return () => offset;
  if (!/^[a-z]/.test(text)) throw refuse();
  return timeZoneNamed(text);
}

function read(text: string, type: DataType): Reading {
  const refuse: Refusal = (reason) => invalidText(text, type, reason);
  const words = text.trim().toLowerCase().replace(/\s+/g, ' ');
  if (words === 'epoch') return { date: 0, time: 0, zone: undefined };
  if (/^([+-]?infinity|now|today|tomorrow|yesterday)$/.test(words)) throw refuse('this special value is not supported');
  const era = / (bc|ad)\b/.exec(words);
  let rest = era ? words.replace(era[0], '') : words;
  const day = firstMatch(DATE_SPELLINGS, rest);
  rest = rest.slice(day?.[0].length);
  const clock = firstMatch(CLOCK_SPELLINGS, rest);
  rest = rest.slice(clock?.[0].length).trim();
  if ((type.kind === 'time' ? clock : day) === undefined) throw refuse();
  return {
    date: day?.groups && readDate(day.groups, era?.[1] === 'bc', refuse),
    time: clock && readClock(clock, refuse),
    zone: rest === '' ? undefined : readZone(rest, refuse),
  };
}

const ISO_DATE = /^\d{4}-\d\d-\d\d$/;

export function parseDate(text: string): number {
  if (ISO_DATE.test(text)) {
    const [year, month, day] = [Number(text.slice(0, 4)), Number(text.slice(5, 7)), Number(text.slice(8))];
    if (year > 0 && isCalendarDay(year, month, day)) return dateFromParts(year, month, day);
  }
  return read(text, DATE).date ?? 0;
}

export function parseTime(text: string): number {
  return read(text, TIME).time ?? 0;
}

/** A TIMESTAMP ignores a zone in the text; a TIMESTAMPTZ without one is in UTC. */
export function parseTimestamp(text: string, type: DataType): Integer {
  const { date = 0, time = 0, zone } = read(text, type);
  const local = timestampAt(date, time);
  return zone !== undefined && type.kind === 'timestamptz' ? fromLocalTime(local, zone) : local;
}

export function padded(value: number, digits: number): string {
  return String(value).padStart(digits, '0');
}

/** The date, then `time`, then the era if that is BC. */
export function formatDate(date: number, time = ''): string {
  const year = yearOfDate(date);
  return `${padded(Math.abs(year), 4)}-${padded(monthOfDate(date), 2)}-${padded(dayOfDate(date), 2)}${time}${year < 0 ? ' BC' : ''}`;
}

export function formatTime(time: number): string {
  const fraction = time % MICROS_PER_SECOND;
  const seconds = (microsOfMinute(time) - fraction) / MICROS_PER_SECOND;
  const clock = `${padded(hoursOf(time), 2)}:${padded(minutesOf(time), 2)}:${padded(seconds, 2)}`;
  return fraction === 0 ? clock : `${clock}.${padded(fraction, 6).replace(/0+$/, '')}`;
}

export function formatTimestamp(timestamp: Integer, separator: string, zone: string): string {
  return formatDate(dateOfTimestamp(timestamp), separator + formatTime(timeOfTimestamp(timestamp)) + zone);
}
