import { PlanisphereError } from '../../errors.js';
import { invalidArgument } from '../../types/failures.js';
import { ordinalSuffix } from './datetime-template.js';

const TOKEN = /FM|MI|PL|SG|PR|TH|RN|EEEE|[90.,DGSLV]|"((?:\\.|[^"])*)"?|(.)/gisu;
const SYNONYMS = new Map(Object.entries({ D: '.', G: ',' }));

interface Item {
  /** In upper case, or empty for text that stands for itself. */
  readonly symbol: string;
  readonly text: string;
}

/** A template of `to_char` for numbers, such as `FM9,990.00`. */
export interface NumberTemplate {
  readonly items: readonly Item[];
  /** The `9`s and `0`s before the point, and after it. */
  readonly whole: string;
  readonly fraction: string;
  readonly symbols: ReadonlySet<string>;
}

export function parseNumberTemplate(template: string): NumberTemplate {
  const items = Array.from(template.matchAll(TOKEN), ([token, quoted, character]): Item => {
    const text = quoted?.replace(/\\(.)/gs, '$1') ?? character;
    return text === undefined
      ? { symbol: SYNONYMS.get(token.toUpperCase()) ?? token.toUpperCase(), text: token }
      : { symbol: '', text };
  });
  const symbols = new Set(items.map(({ symbol }) => symbol));
  for (const symbol of ['V', 'RN', 'EEEE']) {
    if (symbols.has(symbol))
      throw new PlanisphereError('UNSUPPORTED', `${symbol} is not supported in a number template`);
  }
  const [whole, fraction = '', extra] = items
    .map(({ symbol }) => symbol.replace(/[^90.]/g, ''))
    .join('')
    .split('.');
  if (extra !== undefined) throw invalidArgument('a number template has at most one decimal point');
  return { items, whole, fraction, symbols };
}

/** One character for each digit of the template, with a space where none is shown. */
function digitsFor(magnitude: string, { whole, fraction, symbols }: NumberTemplate): string {
  const [integer, decimals = ''] = magnitude.split('.');
  const significant = integer === '0' && fraction !== '' ? '' : integer;
  if (integer === 'NaN' && whole.length >= integer.length)
    return integer.padStart(whole.length) + ' '.repeat(fraction.length);
  if (significant.length > whole.length || !/^\d/.test(integer)) return '#'.repeat(whole.length + fraction.length);
  const kept = symbols.has('FM') ? decimals.replace(/0+$/, '').padEnd(fraction.lastIndexOf('0') + 1, '0') : decimals;
  const zeros = whole.includes('0') ? whole.length - whole.indexOf('0') : 0;
  const isBare = significant === '' && kept === '' && whole !== '';
  return (isBare ? '0' : significant).padStart(zeros, '0').padStart(whole.length) + kept.padEnd(fraction.length);
}

/** What goes right before the first digit and right after the last. */
function anchoredSigns(
  isNegative: boolean,
  { items, symbols }: NumberTemplate,
  blank: string,
): readonly [string, string] {
  if (symbols.has('PR')) return isNegative ? ['<', '>'] : [blank, blank];
  if (!symbols.has('S')) return [symbols.has('MI') || symbols.has('SG') ? '' : isNegative ? '-' : blank, ''];
  const sign = isNegative ? '-' : '+';
  return items.find(({ symbol }) => /^[90S]$/.test(symbol))?.symbol === 'S' ? [sign, ''] : ['', sign];
}

/** Fills the template from a number's text, which already has as many places as the template. */
export function writeNumber(number: string, template: NumberTemplate): string {
  const isNegative = number.startsWith('-');
  const magnitude = number.slice(Number(isNegative));
  const digits = digitsFor(magnitude, template);
  const blank = template.symbols.has('FM') ? '' : ' ';
  const [before, after] = anchoredSigns(isNegative, template, blank);
  const signs: Readonly<Record<string, string>> = isNegative
    ? { MI: '-', PL: blank, SG: '-' }
    : { MI: blank, PL: '+', SG: '+' };
  const lastNumeric = template.items.findLastIndex(({ symbol }) => /^[90.]$/.test(symbol));
  let position = 0;
  let hasStarted = false;
  const shown = (character: string): string => {
    if (character === ' ') return blank;
    const prefix = hasStarted ? '' : before;
    hasStarted = true;
    return prefix + character;
  };
  const write = ({ symbol, text }: Item): string => {
    if (symbol === '9' || symbol === '0') return shown(digits[position++]);
    if (symbol === '.') return shown('.');
    if (symbol === ',') return hasStarted ? ',' : blank;
    if (symbol === 'TH')
      return isNegative || digits.includes('#') || template.symbols.has('.')
        ? ''
        : ordinalSuffix(Number(magnitude.slice(-2)), text);
    return symbol === '' ? text : symbol === 'L' ? ' ' : (signs[symbol] ?? '');
  };
  return template.items.map((item, i) => write(item) + (i === lastNumeric ? after : '')).join('');
}
