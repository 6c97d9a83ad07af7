import { INTERVAL } from './data-type.js';
import { formatTime } from './datetime-text.js';
import { invalidText } from './failures.js';
import { roundToEven } from './float.js';
import { addIntervals, makeInterval, negateInterval, scaleInterval, ZERO_INTERVAL } from './interval.js';
import { TIME_UNITS } from './time-units.js';
import { clockMicros, MICROS_PER_SECOND } from './timestamp.js';
import type { Interval } from './value.js';

const AMOUNT = String.raw`[+-]?(?:\d+(?:\.\d*)?|\.\d+)`;
const CLOCK_TERM = /([+-]?)(\d+):([0-5]?\d)(?::([0-5]?\d(?:\.\d*)?)|(\.\d+))?[\s,]*/y;
const YEAR_MONTH_TERM = /([+-]?)(\d+)-(1[01]|0?\d)(?![\d.])[\s,]*/y;
const AMOUNT_TERM = new RegExp(String.raw`(${AMOUNT})\s*([a-z]*)[\s,]*`, 'y');

const ISO_UNITS = ['year', 'month', 'week', 'day', 'hour', 'minute', 'second'];
const isoPart = (letter: string): string => `(?:(${AMOUNT})${letter})?`;
const ISO_DURATION = new RegExp(
  `^p(?=.)${[...'ymwd'].map(isoPart).join('')}(?:t${[...'hms'].map(isoPart).join('')})?$`,
);

function amountOf(amount: number, unitName: string): Interval | undefined {
  const unit = TIME_UNITS.get(unitName);
  if (unit === undefined) return undefined;
  // A fraction of a year is rounded to months; smaller units spill downwards.
  if (unit.months >= 12) return makeInterval(roundToEven(amount * unit.months), 0, 0);
  return scaleInterval(unit, (part) => part * amount);
}

function matchAt(pattern: RegExp, text: string, position: number): RegExpExecArray | null {
  pattern.lastIndex = position;
  return pattern.exec(text);
}

function signed(sign: string, interval: Interval): Interval {
  return sign === '-' ? negateInterval(interval) : interval;
}

function clockTerm([, sign, first, second, seconds, fraction = '']: RegExpExecArray, endsInSeconds: boolean): Interval {
  const toMicros = (text: string): number => roundToEven(Number(text) * MICROS_PER_SECOND);
  // With a fraction, two fields are minutes and seconds.
  const micros =
    fraction !== '' || (endsInSeconds && seconds === undefined)
      ? clockMicros(0, Number(first), toMicros(second + fraction))
      : clockMicros(Number(first), Number(second), toMicros(seconds ?? '0'));
  return signed(sign, makeInterval(0, 0, micros));
}

function termAt(
  text: string,
  position: number,
  lastUnit: string,
  firstUnit?: string,
): readonly [Interval | undefined, number] {
  const clock = matchAt(CLOCK_TERM, text, position);
  if (clock) return [clockTerm(clock, firstUnit === 'minute' && lastUnit === 'second'), CLOCK_TERM.lastIndex];
  const months = matchAt(YEAR_MONTH_TERM, text, position);
  if (months)
    return [
      signed(months[1], makeInterval(Number(months[2]) * 12 + Number(months[3]), 0, 0)),
      YEAR_MONTH_TERM.lastIndex,
    ];
  const amount = matchAt(AMOUNT_TERM, text, position);
  if (!amount) return [undefined, position];
  const end = AMOUNT_TERM.lastIndex;
  const impliedUnit =
    end === text.length ? lastUnit : firstUnit === 'day' || matchAt(CLOCK_TERM, text, end) ? 'day' : '';
  return [amountOf(Number(amount[1]), amount[2] || impliedUnit), end];
}

/**
 * Reads PostgreSQL's, the SQL standard's and ISO 8601's spellings.
 * The units, as in `DAY TO HOUR`, say what numbers without a unit count.
 */
export function parseInterval(text: string, lastUnit = 'second', firstUnit?: string): Interval {
  const lowered = text.trim().toLowerCase();
  const iso = ISO_DURATION.exec(lowered);
  if (iso)
    return ISO_UNITS.map((unit, i) => amountOf(Number(iso[i + 1] ?? 0), unit) ?? ZERO_INTERVAL).reduce(addIntervals);
  const isAgo = lowered.endsWith(' ago');
  const terms = (isAgo ? lowered.slice(0, -4) : lowered).replace(/^@\s*/, '').replace(/([+-])\s+/g, '$1');
  let total = ZERO_INTERVAL;
  let position = 0;
  do {
    const [term, end] = termAt(terms, position, lastUnit, firstUnit);
    if (term === undefined) throw invalidText(text, INTERVAL);
    total = addIntervals(total, term);
    position = end;
  } while (position < terms.length);
  return isAgo ? negateInterval(total) : total;
}

export function formatInterval({ months, days, micros }: Interval): string {
  const words: string[] = [];
  let followsNegative = false;
  const counts = [
    [Math.trunc(months / 12), 'year'],
    [months % 12, 'mon'],
    [days, 'day'],
  ] as const;
  for (const [count, unit] of counts) {
    if (count === 0) continue;
    words.push(`${followsNegative && count > 0 ? '+' : ''}${count} ${unit}${count === 1 ? '' : 's'}`);
    followsNegative = count < 0;
  }
  if (micros !== 0 || words.length === 0)
    words.push((micros < 0 ? '-' : followsNegative ? '+' : '') + formatTime(Math.abs(micros)));
  return words.join(' ');
}
