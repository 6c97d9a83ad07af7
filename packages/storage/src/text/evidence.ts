import { BOOLEAN, type DataType, DOUBLE, TEXT, TIME } from '@planisphere/cascades';
import {
  areTimes,
  type DateEvidence,
  dateTypeOf,
  HAS_POINTS,
  HAS_YEAR_LAST,
  mergeDates,
  NO_DATES,
  observeDates,
} from './date-evidence.js';
import {
  FRACTION,
  GROUPS,
  mergeNumbers,
  NO_NUMBERS,
  type NumberEvidence,
  numberTypeOf,
  observeNumbers,
} from './number-evidence.js';
import type { FieldSpans } from './record-scanner.js';
import type { DecimalMark, Spelling } from './spelling.js';
import { readBoolean } from './usual-spellings.js';

/** What the options and the syntax say of a file's values before any is seen. */
export interface Conventions {
  readonly decimalMark: DecimalMark | undefined;
  readonly dateFormat: string | undefined;
  /** Between commas, "12,5" is as likely a list. Between semicolons, 1.234 is as likely a thousand. */
  readonly decimalCommas: 'unlikely' | 'possible' | 'likely';
}

/** The readings that fit every value of a column so far. Each is dropped by the first value that it does not fit. */
export interface Evidence {
  /** Counting stops once the column is text. */
  readonly valueCount: number;
  readonly hasNullsThatAreText: boolean;
  readonly boolean: boolean;
  readonly time: boolean;
  readonly point: NumberEvidence | undefined;
  readonly comma: NumberEvidence | undefined;
  readonly dayFirst: DateEvidence | undefined;
  readonly monthFirst: DateEvidence | undefined;
}

export interface InferredColumn {
  readonly type: DataType;
  readonly spelling: Spelling;
}

export const NO_EVIDENCE: Evidence = {
  valueCount: 0,
  hasNullsThatAreText: false,
  boolean: true,
  time: true,
  point: NO_NUMBERS,
  comma: NO_NUMBERS,
  dayFirst: NO_DATES,
  monthFirst: NO_DATES,
};

export function mergeEvidence(a: Evidence, b: Evidence): Evidence {
  return {
    valueCount: a.valueCount + b.valueCount,
    hasNullsThatAreText: a.hasNullsThatAreText || b.hasNullsThatAreText,
    boolean: a.boolean && b.boolean,
    time: a.time && b.time,
    point: a.point && b.point && mergeNumbers(a.point, b.point),
    comma: a.comma && b.comma && mergeNumbers(a.comma, b.comma),
    dayFirst: a.dayFirst && b.dayFirst && mergeDates(a.dayFirst, b.dayFirst),
    monthFirst: a.monthFirst && b.monthFirst && mergeDates(a.monthFirst, b.monthFirst),
  };
}

/** Whether no further value can change the column's type. */
export function isText({ boolean, time, point, comma, dayFirst, monthFirst }: Evidence): boolean {
  return !boolean && !time && !point && !comma && !dayFirst && !monthFirst;
}

/** Only the whole words count: a column of F or of 1 is something else. */
function areBooleans({ window: { bytes }, starts, ends, nulls }: FieldSpans): boolean {
  for (let row = 0; row < starts.length; row++) {
    if (nulls[row] !== 0) continue;
    const value = readBoolean(bytes, starts[row], ends[row]);
    if (Number.isNaN(value) || ends[row] - starts[row] !== (value ? 'true' : 'false').length) return false;
  }
  return true;
}

function observeMarks(
  before: Evidence,
  spans: FieldSpans,
  conventions: Conventions,
): Pick<Evidence, 'point' | 'comma'> {
  const { decimalMark, decimalCommas } = conventions;
  if (spans.hasStrings) return { point: undefined, comma: undefined };
  const point = before.point && decimalMark !== ',' ? observeNumbers(spans, '.') : undefined;
  const traits = point?.traits ?? 0;
  const isPoint = decimalMark === '.' || (decimalCommas === 'unlikely' && traits & FRACTION);
  if (!before.comma || isPoint) return { point, comma: undefined };
  return { point, comma: point && !(traits & (FRACTION | GROUPS)) ? point : observeNumbers(spans, ',') };
}

function observeOrders(
  before: Evidence,
  spans: FieldSpans,
  { dateFormat }: Conventions,
): Pick<Evidence, 'dayFirst' | 'monthFirst'> {
  const dayFirst = before.dayFirst && observeDates(spans, { dayFirst: true, dateFormat });
  if (before.monthFirst === undefined) return { dayFirst, monthFirst: undefined };
  const readsAlike = dayFirst !== undefined && !(dayFirst.traits & HAS_YEAR_LAST);
  return { dayFirst, monthFirst: readsAlike ? dayFirst : observeDates(spans, { dayFirst: false, dateFormat }) };
}

/** The evidence with a batch's values added. */
export function observe(before: Evidence, spans: FieldSpans, conventions: Conventions): Evidence {
  const { nulls } = spans;
  let valueCount = nulls.length;
  if (nulls.includes(1)) for (let row = 0; row < nulls.length; row++) valueCount -= nulls[row];
  return mergeEvidence(before, {
    valueCount,
    hasNullsThatAreText: spans.hasNullsThatAreText,
    boolean: before.boolean && !spans.hasStrings && areBooleans(spans),
    time: before.time && areTimes(spans),
    ...observeMarks(before, spans, conventions),
    ...observeOrders(before, spans, conventions),
  });
}

/** The mark that a column proves, whatever the others hold. */
function provenMark({ point, comma }: Evidence, { decimalCommas }: Conventions): DecimalMark | undefined {
  if (point) return comma ? undefined : '.';
  if (!comma || decimalCommas === 'unlikely') return undefined;
  // Without a fraction, 192.168.100.200 would pass for a number.
  return comma.traits & FRACTION || decimalCommas === 'likely' ? ',' : undefined;
}

function provenOrder({ dayFirst, monthFirst }: Evidence): boolean | undefined {
  if (dayFirst === undefined) return monthFirst === undefined ? undefined : false;
  return monthFirst === undefined || dayFirst.traits & HAS_POINTS ? true : undefined;
}

function agreed<Choice>(choices: readonly (Choice | undefined)[]): Choice | undefined {
  const made = new Set(choices.filter((choice) => choice !== undefined));
  return made.size === 1 ? [...made][0] : undefined;
}

function markOf(
  evidence: Evidence,
  conventions: Conventions,
  ofFile: DecimalMark | undefined,
): Spelling['decimalMark'] {
  const mark = conventions.decimalMark ?? provenMark(evidence, conventions) ?? ofFile;
  const traits = evidence.point?.traits ?? 0;
  if (mark !== undefined) return mark;
  return traits & GROUPS || (traits & FRACTION && conventions.decimalCommas === 'likely') ? 'ambiguous' : undefined;
}

function typeOf(evidence: Evidence, { decimalMark }: Spelling): DataType {
  if (evidence.valueCount === 0) return TEXT;
  if (evidence.boolean) return BOOLEAN;
  if (decimalMark === 'ambiguous') return DOUBLE;
  const numbers = decimalMark === ',' ? evidence.comma : evidence.point;
  if (numbers) return numberTypeOf(numbers) ?? TEXT;
  const dates = evidence.dayFirst ?? evidence.monthFirst;
  if (dates !== undefined) return dateTypeOf(dates);
  return evidence.time ? TIME : TEXT;
}

/** A column whose values read in two ways follows the others. If they prove nothing, decoding such a value fails. */
export function inferColumns(columns: readonly Evidence[], conventions: Conventions): InferredColumn[] {
  const fileMark = agreed(columns.map((evidence) => provenMark(evidence, conventions)));
  const fileOrder = agreed(columns.map(provenOrder));
  return columns.map((evidence) => {
    const spelling = {
      decimalMark: markOf(evidence, conventions, fileMark),
      dayFirst: provenOrder(evidence) ?? fileOrder,
      dateFormat: conventions.dateFormat,
    };
    return { type: typeOf(evidence, spelling), spelling };
  });
}
