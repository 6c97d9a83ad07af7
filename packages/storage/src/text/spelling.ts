import { type DataType, isNumericType, parseValue, PlanisphereError, type Value } from '@planisphere/cascades';

export type DecimalMark = '.' | ',';

/** How a column writes what SQL literals write in one way only. */
export interface Spelling {
  /** Once the mark is known, the other one may set thousands apart. Until then, a number has no comma. */
  readonly decimalMark?: DecimalMark | 'ambiguous' | undefined;
  readonly dayFirst?: boolean | undefined;
  readonly dateFormat?: string | undefined;
}

const GROUPED_NUMBERS = {
  '.': /^[+-]?[1-9]\d{0,2}([,'’ \u00a0\u202f])\d{3}(?:\1\d{3})*(?:\.\d+)?$/,
  ',': /^[+-]?[1-9]\d{0,2}([.'’ \u00a0\u202f])\d{3}(?:\1\d{3})*(?:,\d+)?$/,
};

/** The day and the month, in either order, before the year. */
export const YEAR_LAST = /^(\d\d?)([-/.])(\d\d?)\2(\d{4})(?!\d)/;

const DATE_FORMAT_PARTS: Readonly<Record<string, string | undefined>> = {
  '%Y': String.raw`(?<year>\d{4})`,
  '%y': String.raw`(?<year>\d\d)`,
  '%m': String.raw`(?<month>\d\d?)`,
  '%b': '(?<month>[a-z]{3,9})',
  '%B': '(?<month>[a-z]{3,9})',
  '%d': String.raw`(?<day>\d\d?)`,
};
/** As in POSIX, a year of two digits is from 1969 to 2068. */
const FIRST_SHORT_YEAR = 69;

let lastDateFormat: { readonly format: string; readonly pattern: RegExp } | undefined;

/** Whether a `DATEFORMAT` has a year, a month and a day, and no other code. */
export function isDateFormat(format: string): boolean {
  const codes = format.match(/%.?/gs) ?? [];
  return codes.length === 3 && [/%[Yy]/, /%[mbB]/, /%d/].every((part) => codes.some((code) => part.test(code)));
}

function patternOf(format: string): RegExp {
  if (lastDateFormat?.format !== format) {
    const source = format.replace(/%.|[$()*+.?[\\\]^{|}]/g, (part) => DATE_FORMAT_PARTS[part] ?? `\\${part}`);
    lastDateFormat = { format, pattern: new RegExp(String.raw`^${source}(?!\d)`, 'i') };
  }
  return lastDateFormat.pattern;
}

/** The text with its date put as year, month and day, if the spelling says how. */
export function plainDate(text: string, { dateFormat, dayFirst }: Spelling): string {
  if (dateFormat === undefined) {
    return dayFirst === undefined ? text : text.replace(YEAR_LAST, dayFirst ? '$4-$3-$1' : '$4-$1-$3');
  }
  const match = patternOf(dateFormat).exec(text);
  if (!match?.groups) return text;
  const { year, month, day } = match.groups;
  const century = year.length > 2 ? '' : Number(year) < FIRST_SHORT_YEAR ? '20' : '19';
  return `${century}${year}-${month}-${day}${text.slice(match[0].length)}`;
}

/** The character between the thousands of a number, if it has one. */
export function groupMarkOf(text: string, mark: DecimalMark): string | undefined {
  return GROUPED_NUMBERS[mark].exec(text)?.[1];
}

/** The text as SQL would write the number. If it is no number with this mark, nor is the result. */
export function plainNumber(text: string, mark: DecimalMark): string {
  const groupMark = groupMarkOf(text, mark);
  const digits = (groupMark === undefined ? text : text.replaceAll(groupMark, '')).replace(/^\u2212/, '-');
  return mark === '.' ? digits : digits.replace(/[.,]/g, (found) => (found === ',' ? '.' : ','));
}

function parseNumber(text: string, type: DataType, { decimalMark }: Spelling): Value {
  if (decimalMark === 'ambiguous' && /[.,]/.test(text)) {
    const cause = `the mark in "${text}" could set apart either decimals or thousands`;
    throw new PlanisphereError('INVALID_VALUE', `${cause}; add DECIMAL_SEPARATOR '.' or DECIMAL_SEPARATOR ','`);
  }
  if (decimalMark === undefined && text.includes(',')) return parseValue(text, type);
  return parseValue(plainNumber(text.trim(), decimalMark === ',' ? ',' : '.'), type);
}

function parseDated(text: string, type: DataType, spelling: Spelling): Value {
  const plain = plainDate(text.trim(), spelling);
  const [, first, mark, second] = YEAR_LAST.exec(plain) ?? [];
  if (Number(first) !== Number(second) && Math.max(Number(first), Number(second)) <= 12) {
    const formats = ['%d/%m/%Y', '%m/%d/%Y'].map((format) => `DATEFORMAT '${format.replaceAll('/', mark)}'`);
    const cause = `either the day or the month could come first in "${plain.slice(0, 40)}"`;
    throw new PlanisphereError('INVALID_VALUE', `${cause}; add ${formats.join(' or ')}`);
  }
  return parseValue(plain, type);
}

export function hasDate({ kind }: DataType): boolean {
  return kind === 'date' || kind === 'timestamp' || kind === 'timestamptz';
}

export function parseSpelled(text: string, type: DataType, spelling: Spelling): Value {
  if (isNumericType(type)) return parseNumber(text, type, spelling);
  return hasDate(type) ? parseDated(text, type, spelling) : parseValue(text, type);
}
