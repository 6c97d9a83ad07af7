import { PlanisphereError } from '@planisphere/cascades';
import { Ascii } from '../text/ascii.js';
import type { FileOption } from '../formats/file-format.js';
import type { Conventions } from '../text/evidence.js';
import { malformed } from '../text/fault.js';
import type { DecimalMark } from '../text/spelling.js';
import { TextOptions } from '../text/text-options.js';
import { afterByteOrderMark, checkUtf8, nextLine, type TextWindow } from '../text/text-window.js';

export const USUAL_DELIMITERS = [',', ';', '\t', '|'];

export const OPTION_NAMES = [
  'delimiter',
  'header',
  'quote',
  'escape',
  'null',
  'skip',
  'encoding',
  'dateformat',
  'decimal_separator',
  'keep_empty_rows',
  'all_varchar',
];
export const OPTION_ALIASES = new Map([
  ['delim', 'delimiter'],
  ['sep', 'delimiter'],
  ['nullstr', 'null'],
]);

/** How a file spells its records. Characters are given as bytes. */
export interface CsvSyntax {
  readonly kind: 'csv';
  readonly fieldCount: number;
  readonly delimiter: number;
  readonly quote: number;
  readonly escape: number;
  readonly nullText: string;
  /** Whether a quoted field can be NULL in a text column too, because the writer quoted every field. */
  readonly quotesNulls?: boolean;
  /** Whether spaces around a field are not part of it. */
  readonly trims: boolean;
  /** Whether a line with no value is passed over. Otherwise it is a row of NULLs, if it has every field. */
  readonly skipsEmptyRows: boolean;
}

/** What the statement says. Undefined is left for the file to show. */
export interface CsvOptions {
  readonly delimiter: number | undefined;
  readonly quote: number;
  readonly escape: number | undefined;
  readonly nullText: string;
  readonly header: boolean | undefined;
  /** Lines to pass over before the header. */
  readonly skip: number | undefined;
  readonly keepsEmptyRows: boolean | undefined;
  readonly allText: boolean;
  readonly encoding: string;
  readonly dateFormat: string | undefined;
  readonly decimalMark: DecimalMark | undefined;
}

/** What the first lines of a file settle. */
export interface CsvLayout {
  readonly syntax: CsvSyntax;
  /** The offset of the first record of data. */
  readonly dataStart: number;
}

export function csvOptionsOf(given: readonly FileOption[]): CsvOptions {
  const options = new TextOptions(given, OPTION_NAMES, OPTION_ALIASES);
  const [delimiter, quote = Ascii.Quote] = [options.byte('delimiter', false), options.byte('quote', true)];
  if ((delimiter ?? Ascii.Comma) === quote) {
    throw new PlanisphereError('INVALID_ARGUMENT', 'a file needs a DELIMITER that differs from its QUOTE');
  }
  const mark = options.text('decimal_separator', (text) => text === '.' || text === ',', "'.' or ','");
  return {
    delimiter,
    quote,
    escape: options.byte('escape', true),
    nullText: options.text('null') ?? '',
    header: options.flag('header'),
    skip: options.count('skip'),
    keepsEmptyRows: options.flag('keep_empty_rows'),
    allText: options.flag('all_varchar') ?? false,
    encoding: options.encoding(),
    dateFormat: options.dateFormat(),
    decimalMark: mark === '.' || mark === ',' ? mark : undefined,
  };
}

export function conventionsOf({ decimalMark, dateFormat }: CsvOptions, delimiter: number): Conventions {
  const decimalCommas = delimiter === Ascii.Comma ? 'unlikely' : delimiter === Ascii.Semicolon ? 'likely' : 'possible';
  return { decimalMark, dateFormat, decimalCommas };
}

/** Where the records start, below skipped lines and Excel's `sep=` line, and the delimiters to try, likeliest first. */
export function readPreamble(
  head: TextWindow,
  fileName: string,
  options: CsvOptions,
): { start: number; delimiters: number[] } {
  let start = afterByteOrderMark(head);
  const named = /^"?sep=([^\r\n"\x80-\xff])"?\1*[\r\n]/i.exec(head.bytes.toString('latin1', start, start + 4096))?.[1];
  for (let line = 0; line < (options.skip || (named ? 1 : 0)) && start < head.length; line++)
    start = nextLine(head, start);
  if (start === head.length && !head.endsFile) throw malformed('SKIP passes over more than the first megabyte', 0);
  const firstLineEnd = nextLine(head, start);
  if (firstLineEnd < head.length) checkUtf8(head, start, firstLineEnd);
  if (head.bytes[start] === 0 || head.bytes[start + 1] === 0) {
    throw malformed("the text starts with a zero byte; if it is UTF-16, add ENCODING 'utf-16le' or 'utf-16be'", start);
  }
  if (options.delimiter !== undefined) return { start, delimiters: [options.delimiter] };
  const usual = /\.tsv(\.gz)?$/i.test(fileName) ? '\t' : /\.tbl(\.gz)?$/i.test(fileName) ? '|' : ',';
  const delimiters = named ? [named] : [...new Set([usual, ...USUAL_DELIMITERS])];
  return { start, delimiters: delimiters.map((delimiter) => delimiter.charCodeAt(0)) };
}
