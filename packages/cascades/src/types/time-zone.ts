import { invalidArgument, quoted } from './failures.js';
import { addIntegers, subtractIntegers } from './integer.js';
import { checkedTimestamp, clockMicros, MICROS_PER_DAY, MICROS_PER_HOUR, MICROS_PER_SECOND } from './timestamp.js';
import type { Integer } from './value.js';

/** How many microseconds a zone's clocks are ahead of UTC at an instant. */
export type TimeZone = (instant: Integer) => number;

/** An abbreviation is a fixed offset, here in hours, even where a zone of that name has summer time. */
const ABBREVIATIONS = new Map(
  Object.entries({
    z: 0,
    utc: 0,
    gmt: 0,
    wet: 0,
    west: 1,
    bst: 1,
    cet: 1,
    cest: 2,
    eet: 2,
    eest: 3,
    msk: 3,
    jst: 9,
    kst: 9,
    aest: 10,
    aedt: 11,
    nzst: 12,
    nzdt: 13,
    ast: -4,
    adt: -3,
    est: -5,
    edt: -4,
    cst: -6,
    cdt: -5,
    mst: -7,
    mdt: -6,
    pst: -8,
    pdt: -7,
    akst: -9,
    akdt: -8,
    hst: -10,
  }),
);

const OFFSET = /^([+-]?)(\d\d?)(?::?([0-5]\d)(?::?([0-5]\d))?)?$/;
const MAX_OFFSET_HOURS = 23;
const LATEST_JAVASCRIPT_MILLISECONDS = 8.64e15;

const namedZones = new Map<string, TimeZone>();

/** The microseconds of an offset such as `+05:30`, `-0800` or `+2`. */
export function parseOffset(text: string): number | undefined {
  const match = OFFSET.exec(text);
  if (!match || Number(match[2]) > MAX_OFFSET_HOURS) return undefined;
  const [, sign, hours, minutes = '0', seconds = '0'] = match;
  return (sign === '-' ? -1 : 1) * clockMicros(Number(hours), Number(minutes), Number(seconds) * MICROS_PER_SECOND);
}

function offsetFormat(name: string): Intl.DateTimeFormat {
  try {
    return new Intl.DateTimeFormat('en', { timeZone: name, timeZoneName: 'longOffset' });
  } catch {
    throw invalidArgument(`time zone ${quoted(name)} is not recognized`);
  }
}

function namedZone(name: string): TimeZone {
  const format = offsetFormat(name);
  return (instant) => {
    const milliseconds = Math.min(Math.floor(Number(instant) / 1000), LATEST_JAVASCRIPT_MILLISECONDS);
    return parseOffset(format.format(milliseconds).split('GMT')[1]) ?? 0;
  };
}

/** The zone of an IANA name, an abbreviation, or a POSIX offset such as `UTC+3`, which counts westwards. */
export function timeZoneNamed(name: string): TimeZone {
  const lowered = name.toLowerCase();
  const hours = ABBREVIATIONS.get(lowered);
  if (hours !== undefined) return () => hours * MICROS_PER_HOUR;
  const westwards = parseOffset(lowered.replace(/^(utc|gmt)/, ''));
  if (westwards !== undefined) return () => -westwards;
  const zone = namedZones.get(lowered) ?? namedZone(name);
  namedZones.set(lowered, zone);
  return zone;
}

export function toLocalTime(instant: Integer, zone: TimeZone): Integer {
  return checkedTimestamp(addIntegers(instant, zone(instant)));
}

/** A time that the clocks skipped takes the offset from before the change, and one they repeated the offset after. */
export function fromLocalTime(local: Integer, zone: TimeZone): Integer {
  const after = zone(addIntegers(local, MICROS_PER_DAY));
  const holdsAfter = zone(subtractIntegers(local, after)) === after;
  return checkedTimestamp(subtractIntegers(local, holdsAfter ? after : zone(subtractIntegers(local, MICROS_PER_DAY))));
}
