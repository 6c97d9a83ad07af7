import { Ascii } from '../text/ascii.js';
import { type FaultError, malformed } from '../text/fault.js';
import { type TextWindow } from '../text/text-window.js';

// Each `skip` function gives the position after a token, or throws where the text is not JSON.

const LOWER_CASE = 0x20;
const SHORT_ESCAPES = new Set(Buffer.from('"\\/bfnrt'));
/** Python writes the last three for floats. */
const WORDS = ['null', 'true', 'false', 'NaN', 'Infinity', '-Infinity'].map((word) => Buffer.from(word));
const LONGEST_WORD = '-Infinity'.length;

/** Thrown where the window ends and the file does not. */
export const WINDOW_ENDS = new Error('the window ends inside a record');

export function unexpected(
  { bytes, offset, length, endsFile }: TextWindow,
  at: number,
  expected: string,
): FaultError | Error {
  if (at + LONGEST_WORD >= length && !endsFile) return WINDOW_ENDS;
  if (at >= length)
    return malformed(`expected ${expected}, but the file ends; it may be truncated`, offset + Math.max(0, length - 1));
  const found = JSON.stringify(bytes.toString('utf8', at, Math.min(length, at + 12)));
  return malformed(`expected ${expected}, but found ${found}`, offset + at);
}

function isSpace(byte: number): boolean {
  return byte === Ascii.Space || byte === Ascii.LineFeed || byte === Ascii.Return || byte === Ascii.Tab;
}

function skipSomeSpace({ bytes, length }: TextWindow, from: number): number {
  let at = from;
  while (at < length && isSpace(bytes[at])) at++;
  return at;
}

export function skipSpace(window: TextWindow, from: number): number {
  return window.bytes[from] > Ascii.Space ? from : skipSomeSpace(window, from);
}

/** Stops at a quote, a backslash or a control character. Taking from each byte of a word borrows only at those. */
export function skipPlainText({ view }: TextWindow, from: number): number {
  for (let at = from; ; at += 4) {
    const word = view.getInt32(at, true);
    const borrows = ((word ^ 0x22222222) - 0x01010101) | ((word ^ 0x5c5c5c5c) - 0x01010101) | (word - 0x20202020);
    const stops = borrows & ~word & 0x80808080;
    if (stops !== 0) return at + ((31 - Math.clz32(stops & -stops)) >> 3);
  }
}

/** `from` is inside the string. */
export function skipRestOfString(window: TextWindow, from: number): number {
  const { bytes } = window;
  for (let at = skipPlainText(window, from); ; at = skipPlainText(window, at + 2)) {
    if (bytes[at] === Ascii.Quote) return at + 1;
    if (bytes[at] !== Ascii.Backslash) throw unexpected(window, at, 'a closing quote');
    const isCode = bytes[at + 1] === Ascii.LowerU && /^[\da-f]{4}$/i.test(bytes.toString('latin1', at + 2, at + 6));
    if (!isCode && !SHORT_ESCAPES.has(bytes[at + 1])) throw unexpected(window, at, 'an escape of JSON');
  }
}

function skipDigits(window: TextWindow, from: number): number {
  const { bytes } = window;
  let at = from;
  while ((bytes[at] - Ascii.Zero) >>> 0 <= 9) at++;
  if (at === from) throw unexpected(window, at, 'a digit');
  return at;
}

function skipWord(window: TextWindow, from: number): number {
  for (const word of WORDS) {
    let matched = 0;
    while (matched < word.length && window.bytes[from + matched] === word[matched]) matched++;
    if (matched === word.length) return from + matched;
  }
  throw unexpected(window, from, 'a value');
}

/** A number, or a word such as `null`. */
export function skipBareValue(window: TextWindow, from: number): number {
  const { bytes } = window;
  let at = bytes[from] === Ascii.Minus ? from + 1 : from;
  if ((bytes[at] - Ascii.Zero) >>> 0 > 9) return skipWord(window, from);
  at = bytes[at] === Ascii.Zero ? at + 1 : skipDigits(window, at);
  if (bytes[at] === Ascii.Point) at = skipDigits(window, at + 1);
  if ((bytes[at] | LOWER_CASE) !== Ascii.LowerE) return at;
  return skipDigits(window, bytes[at + 1] === Ascii.Plus || bytes[at + 1] === Ascii.Minus ? at + 2 : at + 1);
}

/** From after a key to its value. */
export function skipColon(window: TextWindow, from: number): number {
  const at = skipSpace(window, from);
  if (window.bytes[at] !== Ascii.Colon) throw unexpected(window, at, 'a colon');
  return skipSpace(window, at + 1);
}

export function skipKey(window: TextWindow, at: number): number {
  if (window.bytes[at] !== Ascii.Quote) throw unexpected(window, at, 'a key in double quotes');
  return skipRestOfString(window, at + 1);
}

/** An object or an array, of any depth. */
export function skipNested(window: TextWindow, from: number): number {
  const { bytes } = window;
  const closers: number[] = [];
  for (let at = from; ;) {
    if (closers.at(-1) === Ascii.CloseBrace) at = skipColon(window, skipKey(window, at));
    if (bytes[at] === Ascii.OpenBrace || bytes[at] === Ascii.OpenBracket) {
      closers.push(bytes[at] === Ascii.OpenBrace ? Ascii.CloseBrace : Ascii.CloseBracket);
      at = skipSpace(window, at + 1);
      if (bytes[at] !== closers.at(-1)) continue;
    } else {
      at = skipSpace(window, bytes[at] === Ascii.Quote ? skipRestOfString(window, at + 1) : skipBareValue(window, at));
    }
    for (; bytes[at] === closers.at(-1); at = skipSpace(window, at + 1)) {
      closers.pop();
      if (closers.length === 0) return at + 1;
    }
    if (bytes[at] !== Ascii.Comma) throw unexpected(window, at, 'a comma or a closing bracket');
    at = skipSpace(window, at + 1);
  }
}

/** Moves valid JSON over the spaces between its tokens, and gives its new end. */
export function dropSpaces(bytes: Uint8Array, start: number, end: number): number {
  let to = start;
  let inString = false;
  for (let from = start; from < end; from++) {
    if (bytes[from] === Ascii.Quote) inString = !inString;
    else if (bytes[from] === Ascii.Backslash) bytes[to++] = bytes[from++];
    else if (!inString && bytes[from] <= Ascii.Space) continue;
    bytes[to++] = bytes[from];
  }
  return to;
}
