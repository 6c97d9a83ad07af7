import { PlanisphereError } from '../../errors.js';
import { cast } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import { characterCount } from '../../types/characters.js';
import { decimalWith, scaleOf } from '../../types/coercion.js';
import { type DataType, MAX_DECIMAL_PRECISION, TEXT } from '../../types/data-type.js';
import { formatDecimal, shiftDecimal } from '../../types/decimal.js';
import { invalidArgument, quoted } from '../../types/failures.js';
import { parseValue } from '../../types/parse.js';
import { dateOfTimestamp, timeOfTimestamp, timestampAt } from '../../types/timestamp.js';
import type { Integer } from '../../types/value.js';
import { expansion, overload, rememberingLast, type ScalarFunction, typedOverload } from '../definition.js';
import { parseTemplate } from '../templates/datetime-template.js';
import { readMoment } from '../templates/read-datetime.js';
import { type Moment, momentOfDate, momentOfInterval, writeMoment } from '../templates/write-datetime.js';
import { parseNumberTemplate, writeNumber } from '../templates/write-number.js';
import { timestampOfEpoch } from './dates.js';
import { ofPrintedArguments } from './text.js';
import { checkTextLength, withinTextLimit } from './text-limit.js';

const MAX_FIXED_PLACES = 100;

function momentWriter<Source>(
  momentOf: (source: Source) => Moment,
): (source: Source, template: string) => string | null {
  const templateOf = rememberingLast(parseTemplate);
  return (source, template) => (template === '' ? null : writeMoment(momentOf(source), templateOf(template)));
}

function timestampWriter(zone: string): () => (timestamp: Integer, template: string) => string | null {
  return () =>
    momentWriter((timestamp: Integer) => momentOfDate(dateOfTimestamp(timestamp), timeOfTimestamp(timestamp), zone));
}

function numberWriter<Source>(
  withPlaces: (source: Source, places: number) => string,
): (source: Source, template: string) => string {
  const templateOf = rememberingLast(parseNumberTemplate);
  return (source, written) => {
    const template = templateOf(written);
    return writeNumber(withPlaces(source, template.fraction.length), template);
  };
}

function doubleWithPlaces(value: number, places: number): string {
  if (places > MAX_FIXED_PLACES)
    throw invalidArgument(`a number template has at most ${MAX_FIXED_PLACES} digits after the point`);
  // `toFixed` turns to exponents for large numbers, all of which are whole.
  return Number.isInteger(value) ? formatDecimal(shiftDecimal(BigInt(value), places), places) : value.toFixed(places);
}

function momentReader<Result>(
  finish: (date: number, micros: number) => Result,
): () => (text: string, template: string) => Result {
  return () => {
    const templateOf = rememberingLast(parseTemplate);
    return (text, template) => finish(...readMoment(text, templateOf(template)));
  };
}

function numberTypeOfTemplate([, template]: readonly Scalar[]): DataType {
  if (template.kind !== 'constant') throw new PlanisphereError('UNSUPPORTED', 'to_number needs a constant template');
  const { whole, fraction } = parseNumberTemplate(String(template.literal));
  return decimalWith(whole.length, Math.min(fraction.length, MAX_DECIMAL_PRECISION));
}

function plainNumber(text: string, places: number): string {
  const digits = text.replace(/^[^\d.]+|,|[^\d.]+$/g, '').replace(/\.\d+/, (fraction) => fraction.slice(0, places + 1));
  return /[-<]/.test(text) ? `-${digits}` : digits;
}

function quoteLiteral(text: string | null): string {
  if (text === null) return 'NULL';
  return `${text.includes('\\') ? 'E' : ''}'${text.replace(/['\\]/g, '$&$&')}'`;
}

function format([template, ...args]: readonly (string | null)[]): string | null {
  let next = 0;
  const fill = (
    specifier: string,
    position: string | undefined,
    left: string,
    width: string,
    style: string,
  ): string => {
    if (specifier === '%%') return '%';
    if (style !== 's' && style !== 'L')
      throw invalidArgument(`format supports %s, %L and %%, but not ${quoted(specifier)}`);
    if (position !== undefined) next = Number(position) - 1;
    const arg = args[next++];
    if (arg === undefined) throw invalidArgument(`format has no argument for ${quoted(specifier)}`);
    const text = style === 'L' ? quoteLiteral(arg) : (arg ?? '');
    checkTextLength(Number(width));
    const padding = ' '.repeat(Math.max(0, Number(width) - characterCount(text)));
    return left ? text + padding : padding + text;
  };
  return template === null ? null : withinTextLimit(template.replace(/%(?:(\d+)\$)?(-?)(\d*)(.?)/gs, fill));
}

export const FORMATTING_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'to_char',
    description: 'A timestamp, interval or number, written by a template.',
    example: ["to_char(DATE '2024-02-29', 'Dy, FMDDth Mon YYYY')", 'Thu, 29th Feb 2024'],
    mayFail: true,
    overloads: [
      typedOverload(['timestamp', 'text'], 'text', timestampWriter('')),
      typedOverload(['timestamptz', 'text'], 'text', timestampWriter('UTC')),
      typedOverload(['interval', 'text'], 'text', () => momentWriter(momentOfInterval)),
      typedOverload(['decimal', 'text'], 'text', ([type]) =>
        numberWriter((value: Integer, places) => formatDecimal(shiftDecimal(value, places - scaleOf(type)), places)),
      ),
      { ...typedOverload(['double', 'text'], 'text', () => numberWriter(doubleWithPlaces)), lastResort: true },
    ],
  },
  {
    name: 'to_date',
    description: 'Reads a date by a template.',
    example: ["to_date('05/12/2000', 'DD/MM/YYYY')", '2000-12-05'],
    mayFail: true,
    overloads: [
      typedOverload(
        ['text', 'text'],
        'date',
        momentReader((date) => date),
      ),
    ],
  },
  {
    name: 'to_timestamp',
    description: 'Reads a timestamp by a template, or from seconds since 1970.',
    example: ["to_timestamp('5 Dec 2000 7:30 pm', 'DD Mon YYYY HH:MI am')", '2000-12-05 19:30:00+00'],
    mayFail: true,
    overloads: [
      typedOverload(['text', 'text'], 'timestamptz', momentReader(timestampAt)),
      overload(['double'], 'timestamptz', timestampOfEpoch),
    ],
  },
  {
    name: 'to_number',
    description: 'Reads a number that was written by a template, leaving out its separators and currency.',
    example: ["to_number('$1,234.50-', 'L9,999.99S')", '-1234.50'],
    mayFail: true,
    overloads: [
      typedOverload(
        ['text', 'text'],
        numberTypeOfTemplate,
        (_, type) => (text) => parseValue(plainNumber(text, scaleOf(type)), type),
      ),
    ],
  },
  {
    name: 'format',
    description:
      'Puts each argument in the place of a `%s`, or quoted in that of a `%L`. `%2$s` names an argument, and `%-5s` sets a width.',
    example: ["format('%s is %L', 'x', 1)", "x is '1'"],
    seesNulls: true,
    mayFail: true,
    overloads: [
      { ...ofPrintedArguments(['text'], format), variadic: false },
      ofPrintedArguments(['text', 'any'], format),
    ],
  },
  {
    name: 'quote_literal',
    description: 'The value as a SQL string.',
    example: ["quote_literal('it''s')", "'it''s'"],
    overloads: [
      overload(['text'], 'text', quoteLiteral),
      expansion(['any'], 'text', ([value], call) => call('quote_literal', cast(value, TEXT))),
    ],
  },
];
