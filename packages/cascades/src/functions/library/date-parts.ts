import { PlanisphereError, suggest } from '../../errors.js';
import { cast } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import {
  centuryOfDate,
  astronomicalYearOf,
  dayOfDate,
  dayOfYear,
  isoWeekdayOf,
  isoWeekOf,
  isoYearOf,
  monthOfDate,
  quarterOfDate,
  weekdayOf,
  yearOfDate,
} from '../../types/calendar.js';
import { asDecimalType } from '../../types/coercion.js';
import { type DataType, decimal, DOUBLE } from '../../types/data-type.js';
import { decimalToDouble } from '../../types/decimal.js';
import { quoted } from '../../types/failures.js';
import { addIntegers, multiplyIntegers } from '../../types/integer.js';
import { intervalLength } from '../../types/interval.js';
import { TIME_UNITS } from '../../types/time-units.js';
import {
  dateOfTimestamp,
  hoursOf,
  MICROS_PER_DAY,
  microsOfMinute,
  minutesOf,
  timeOfTimestamp,
} from '../../types/timestamp.js';
import { typeName } from '../../types/type-name.js';
import type { Integer, Interval, Operation } from '../../types/value.js';
import { type Caller, type ComputedOverload, rememberingLast, type ScalarFunction } from '../definition.js';

const SOURCE_KINDS = ['date', 'timestamp', 'timestamptz', 'time', 'interval'] as const;

/** How to read one field from each kind of value that has it. */
interface Field {
  readonly ofDate?: (date: number) => Integer;
  readonly ofTime?: (micros: number) => number;
  readonly ofTimestamp?: (timestamp: Integer) => Integer;
  readonly ofInterval?: (interval: Interval) => Integer;
  /** The type of a field that is not an INTEGER. */
  readonly type?: DataType;
}

function wholeSpans(months: number): (interval: Interval) => number {
  return (interval) => Math.trunc(interval.months / months) + 0;
}

function clockField(ofTime: (micros: number) => number, type?: DataType): Field {
  return { ofTime, ofInterval: ({ micros }) => ofTime(micros), type };
}

/** A year is 365.25 days here: twelve months of 30 days, and 5.25 more. */
function epochOfInterval(interval: Interval): Integer {
  return addIntegers(
    intervalLength(interval),
    multiplyIntegers(Math.trunc(interval.months / 12), 5.25 * MICROS_PER_DAY),
  );
}

const FIELDS = new Map<string, Field>(
  Object.entries({
    year: { ofDate: yearOfDate, ofInterval: wholeSpans(12) },
    month: { ofDate: monthOfDate, ofInterval: ({ months }) => (months % 12) + 0 },
    day: { ofDate: dayOfDate, ofInterval: ({ days }) => days },
    hour: clockField(hoursOf),
    minute: clockField(minutesOf),
    second: clockField(microsOfMinute, decimal(8, 6)),
    milliseconds: clockField(microsOfMinute, decimal(8, 3)),
    microseconds: clockField(microsOfMinute),
    quarter: { ofDate: quarterOfDate, ofInterval: ({ months }) => Math.trunc((months % 12) / 3) + 1 },
    week: { ofDate: isoWeekOf },
    dow: { ofDate: weekdayOf },
    isodow: { ofDate: isoWeekdayOf },
    doy: { ofDate: dayOfYear },
    isoyear: { ofDate: isoYearOf },
    decade: { ofDate: (date) => Math.floor(astronomicalYearOf(date) / 10), ofInterval: wholeSpans(120) },
    century: { ofDate: centuryOfDate, ofInterval: wholeSpans(1200) },
    millennium: {
      ofDate: (date) => Math.sign(yearOfDate(date)) * Math.ceil(Math.abs(yearOfDate(date)) / 1000),
      ofInterval: wholeSpans(12000),
    },
    epoch: {
      ofDate: (date) => multiplyIntegers(date, MICROS_PER_DAY),
      ofTime: Number,
      ofTimestamp: (timestamp) => timestamp,
      ofInterval: epochOfInterval,
      type: decimal(24, 6),
    },
    timezone: { ofTimestamp: () => 0 },
  } satisfies Record<string, Field>),
);

function readerOf(
  { ofDate, ofTime, ofTimestamp, ofInterval }: Field,
  kind: DataType['kind'],
): Operation<Integer> | undefined {
  if (kind === 'date') return ofDate ?? (ofTime && (() => 0));
  if (kind === 'time') return ofTime;
  if (kind === 'interval') return ofInterval;
  if (ofTimestamp) return ofTimestamp;
  if (ofDate) return (timestamp: Integer) => ofDate(dateOfTimestamp(timestamp));
  return ofTime && ((timestamp: Integer) => ofTime(timeOfTimestamp(timestamp)));
}

/** The usual name of a unit or field, in any of its spellings. */
export function unitName(written: string): string {
  const lowered = written.toLowerCase();
  return TIME_UNITS.get(lowered)?.name ?? lowered;
}

export function unknownUnit(written: string, type: DataType, known: readonly string[]): PlanisphereError {
  const message = `${typeName(type)} has no unit ${quoted(written)}; it has ${known.join(', ')}`;
  return new PlanisphereError('INVALID_ARGUMENT', message, { suggestion: suggest(written, known) });
}

function findField(written: string, type: DataType): { name: string; field: Field; read: Operation<Integer> } {
  const name = unitName(written);
  const field = FIELDS.get(name);
  const read = field && readerOf(field, type.kind);
  if (field && read) return { name, field, read };
  throw unknownUnit(
    written,
    type,
    [...FIELDS].filter(([, other]) => readerOf(other, type.kind)).map(([known]) => known),
  );
}

const PUBLIC_FIELDS = new Map([
  ['year', '2024'],
  ['month', '2'],
  ['day', '29'],
]);

function functionNameOf(field: string): string {
  return PUBLIC_FIELDS.has(field) ? field : `extract_${field}`;
}

function fieldFunction([name, field]: readonly [string, Field]): ScalarFunction {
  const { type } = field;
  const result = PUBLIC_FIELDS.get(name);
  return {
    name: functionNameOf(name),
    description: `The ${name}, as an INTEGER.`,
    example: result === undefined ? undefined : [`${name}(DATE '2024-02-29')`, result],
    overloads: SOURCE_KINDS.flatMap((kind): ComputedOverload[] => {
      const read = readerOf(field, kind);
      return read ? [{ parameters: [kind], returns: type ? () => type : 'integer', implement: () => read }] : [];
    }),
  };
}

/** With a constant field, the call of that field's own function. */
function callOfField([written, source]: readonly Scalar[], call: Caller): Scalar | undefined {
  if (written.kind !== 'constant' || typeof written.literal !== 'string') return undefined;
  return call(functionNameOf(findField(written.literal, source.type).name), source);
}

function anyField([, type]: readonly DataType[]): Operation {
  const readerFor = rememberingLast((written): Operation => {
    const { field, read } = findField(written, type);
    const toDouble = decimalToDouble(field.type?.kind === 'decimal' ? field.type.scale : 0);
    return (value) => toDouble(read(value));
  });
  return (written: string, value: Integer | Interval) => readerFor(written)(value);
}

function extract([written, source]: readonly Scalar[], call: Caller): Scalar {
  const part = callOfField([written, source], call);
  if (part === undefined) return call('date_part', written, source);
  const type = asDecimalType(part.type);
  return cast(part, source.type.kind === 'date' ? decimal(type.precision - type.scale, 0) : type);
}

export const DATE_PART_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'extract',
    description: `A field: ${[...FIELDS.keys()].join(', ')}. Seconds include their fraction, weeks are ISO weeks, and \`dow\` is 0 on Sunday.`,
    example: ["extract(second FROM TIME '10:20:30.5')", '30.500000'],
    overloads: SOURCE_KINDS.map((kind) => ({
      parameters: ['text', kind],
      returns: () => decimal(24, 6),
      expand: extract,
    })),
  },
  {
    name: 'date_part',
    description: 'Like `extract`, but a DOUBLE.',
    example: ["date_part('doy', DATE '2024-02-29')", '60'],
    mayFail: true,
    overloads: SOURCE_KINDS.map((kind): ComputedOverload => ({
      parameters: ['text', kind],
      returns: 'double',
      implement: anyField,
      expand: (args, call) => {
        const part = callOfField(args, call);
        return part && cast(part, DOUBLE);
      },
    })),
  },
  ...[...FIELDS].map(fieldFunction),
];
