import { extname } from 'node:path';
import { type BoundCopy, parseValue, BOOLEAN, PlanisphereError, suggest } from '@planisphere/cascades';

type Option = BoundCopy['options'][number];

export const USUAL_DELIMITERS = [',', ';', '\t', '|'];

const NO_BYTE = -1;
const OPTION_NAMES = ['format', 'delimiter', 'header', 'quote', 'escape', 'null', 'skip', 'encoding'];
const DELIMITERS_BY_EXTENSION = new Map([
  ['.tsv', '\t'],
  ['.tbl', '|'],
]);

/** How a file spells its records. Characters are given as bytes. */
export interface Dialect {
  readonly delimiter: number;
  readonly delimiterIsGiven: boolean;
  readonly quote: number;
  readonly escape: number;
  readonly nullText: string;
  /** Whether a line of delimiters alone is passed over, because the table could not hold a row of NULLs. */
  readonly skipsEmptyRows: boolean;
  /** Left open, the first record is a header if it has the columns' names. */
  readonly header: boolean | undefined;
  /** Lines to pass over before the header. */
  readonly skip: number;
}

function invalid({ name, span }: Option, expected: string): PlanisphereError {
  return new PlanisphereError('INVALID_ARGUMENT', `COPY option ${name.toUpperCase()} must be ${expected}`, { span });
}

function textOf(option: Option): string {
  if (typeof option.value !== 'string') throw invalid(option, 'given a value');
  return option.value;
}

function byteOf(option: Option): number {
  const text = textOf(option) === '\\t' ? '\t' : textOf(option);
  if (text === '' && option.name !== 'delimiter') return NO_BYTE;
  if (Buffer.byteLength(text) !== 1 || /[\r\n]/.test(text))
    throw invalid(option, 'one ASCII character other than a line break');
  return text.charCodeAt(0);
}

function flagOf(option: Option): boolean {
  try {
    return option.value === undefined || parseValue(textOf(option), BOOLEAN) === true;
  } catch {
    throw invalid(option, 'true or false');
  }
}

function countOf(option: Option): number {
  if (!/^\d{1,9}$/.test(textOf(option))) throw invalid(option, 'a number of lines');
  return Number(option.value);
}

function checkSupported(option: Option | undefined, supported: RegExp, name: string): void {
  if (!option || supported.test(textOf(option))) return;
  const message = `COPY with ${option.name.toUpperCase()} ${textOf(option)} is not supported; only ${name} is`;
  throw new PlanisphereError('UNSUPPORTED', message, { span: option.span });
}

function byName(options: readonly Option[]): Map<string, Option> {
  const named = new Map<string, Option>();
  for (const option of options) {
    const { name, span } = option;
    if (!OPTION_NAMES.includes(name)) {
      const message = `COPY has no option "${name}"; it has ${OPTION_NAMES.join(', ').toUpperCase()}`;
      throw new PlanisphereError('INVALID_ARGUMENT', message, { span, suggestion: suggest(name, OPTION_NAMES) });
    }
    if (named.has(name)) throw invalid(option, 'given only once');
    named.set(name, option);
  }
  return named;
}

export function dialectOf({ table, columns, options, path, span }: BoundCopy): Dialect {
  const named = byName(options);
  const read = <Setting>(name: string, parse: (option: Option) => Setting): Setting | undefined => {
    const option = named.get(name);
    return option && parse(option);
  };
  checkSupported(named.get('format'), /^csv$/i, 'csv');
  checkSupported(named.get('encoding'), /^utf-?8$/i, 'UTF8');
  const usualDelimiter = DELIMITERS_BY_EXTENSION.get(extname(path).toLowerCase()) ?? ',';
  const delimiter = read('delimiter', byteOf) ?? usualDelimiter.charCodeAt(0);
  const quote = read('quote', byteOf) ?? '"'.charCodeAt(0);
  if (delimiter === quote)
    throw new PlanisphereError('INVALID_ARGUMENT', 'COPY needs a DELIMITER that differs from its QUOTE', { span });
  const nullText = read('null', textOf) ?? '';
  return {
    delimiter,
    delimiterIsGiven: named.has('delimiter'),
    quote,
    escape: read('escape', byteOf) ?? quote,
    nullText,
    skipsEmptyRows: nullText === '' && columns.some((position) => table.columns[position].notNull),
    header: read('header', flagOf),
    skip: read('skip', countOf) ?? 0,
  };
}
