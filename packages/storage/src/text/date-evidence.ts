import { type DataType, DATE, parseValue, PlanisphereError, TIME, TIMESTAMP, TIMESTAMPTZ } from '@planisphere/cascades';
import { Ascii } from './ascii.js';
import { type FieldSpans, fieldText } from './record-scanner.js';
import { plainDate, type Spelling, YEAR_LAST } from './spelling.js';
import { readDate, readTime, readTimestamp, zoneStart } from './usual-spellings.js';

const CLOCK = String.raw`\d\d?:\d\d(?::\d\d(?:\.\d+)?)?(?: ?[ap]m)?`;
const DAYS = [
  String.raw`\d{4}([-/.])(?:\d\d?|[a-z]{3,9})\1\d\d?`,
  String.raw`(?:[a-z]{3,9},? )?(?:\d\d?[- /]?[a-z]{3,9}\.?|[a-z]{3,9}\.?[- ]\d\d?),?[- /]?\d{4}`,
];
const ZONE = String.raw`z|utc|gmt|[+-]\d\d(?::?\d\d)?`;

// SQL reads more than these, such as 20240304 and "epoch", which in a file are more likely something else.
const TIME_OF_DAY = new RegExp(`^${CLOCK}$`, 'i');
const MOMENT = new RegExp(`^(?:${DAYS.join('|')})(?:(?:,? |t)(?<clock>${CLOCK}) ?(?<zone>${ZONE})?)?$`, 'i');

/** What some value has: a time of day, a zone, the year last, or points between its parts as well. */
export const [HAS_CLOCK, HAS_ZONE, HAS_YEAR_LAST, HAS_POINTS] = [1, 2, 4, 8];

/** What a column's values show when they are read with one order of day and month. */
export interface DateEvidence {
  readonly traits: number;
  /** Bounds of the days, which are infinite unless all values are dates in a usual spelling. */
  readonly min: number;
  readonly max: number;
}

export const NO_DATES: DateEvidence = { traits: 0, min: Infinity, max: -Infinity };

export function mergeDates(a: DateEvidence, b: DateEvidence): DateEvidence {
  return { traits: a.traits | b.traits, min: Math.min(a.min, b.min), max: Math.max(a.max, b.max) };
}

function parses(text: string, type: DataType): boolean {
  try {
    parseValue(text, type);
    return true;
  } catch (error) {
    if (error instanceof PlanisphereError) return false;
    throw error;
  }
}

function traitsOfText(text: string, spelling: Spelling): number | undefined {
  const plain = plainDate(text, spelling);
  const parts = MOMENT.exec(plain)?.groups;
  if (!parts || !parses(plain, TIMESTAMPTZ)) return undefined;
  const mark = YEAR_LAST.exec(text)?.[2];
  const order = mark === undefined ? 0 : mark === '.' ? HAS_YEAR_LAST | HAS_POINTS : HAS_YEAR_LAST;
  return order | (parts.clock ? HAS_CLOCK : 0) | (parts.zone ? HAS_ZONE : 0);
}

/** What a batch's values show, or nothing if one is not a date in this spelling. */
export function observeDates(spans: FieldSpans, spelling: Spelling): DateEvidence | undefined {
  const { starts, ends, nulls } = spans;
  const { bytes } = spans.window;
  const { dayFirst, dateFormat } = spelling;
  let traits = 0;
  let min = Infinity;
  let max = -Infinity;
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0) continue;
    const start = starts[row];
    const end = ends[row];
    const hasClock = end - start > 'YYYY-MM-DD'.length;
    const usual = hasClock ? readTimestamp(bytes, start, end, dayFirst, true) : readDate(bytes, start, end, dayFirst);
    if (Number.isNaN(usual) || dateFormat !== undefined) {
      const found = traitsOfText(fieldText(spans, row), spelling);
      if (found === undefined) return undefined;
      traits |= found;
      [min, max] = [-Infinity, Infinity];
      continue;
    }
    if (hasClock) traits |= zoneStart(bytes, end) < end ? HAS_CLOCK | HAS_ZONE : HAS_CLOCK;
    if (usual < min) min = usual;
    if (usual > max) max = usual;
    const mark = Math.min(bytes[start + 1], bytes[start + 2]);
    if (mark < Ascii.Zero) traits |= mark === Ascii.Point ? HAS_YEAR_LAST | HAS_POINTS : HAS_YEAR_LAST;
  }
  return traits & HAS_CLOCK ? { traits, min: -Infinity, max: Infinity } : { traits, min, max };
}

export function areTimes(spans: FieldSpans): boolean {
  const { window, starts, ends, nulls } = spans;
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0 || !Number.isNaN(readTime(window.bytes, starts[row], ends[row]))) continue;
    const text = fieldText(spans, row);
    if (!TIME_OF_DAY.test(text) || !parses(text, TIME)) return false;
  }
  return true;
}

export function dateTypeOf({ traits }: DateEvidence): DataType {
  return traits & HAS_ZONE ? TIMESTAMPTZ : traits & HAS_CLOCK ? TIMESTAMP : DATE;
}
