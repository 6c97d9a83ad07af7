import { parseLikePattern } from '@planisphere/cascades';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import { findByte } from './text.js';

/** In a compiled pattern, beside bytes that stand for themselves. */
const ANY_CHARACTER = -1;
const ANY_TEXT = -2;

export function compileLike(pattern: string): Int16Array {
  const symbols = parseLikePattern(pattern).flatMap((part) => {
    if (part.kind === 'literal') return [...Buffer.from(part.text)];
    return part.kind === 'one' ? ANY_CHARACTER : ANY_TEXT;
  });
  return Int16Array.from(symbols);
}

/** The literal parts of a pattern like `%a%b%`, which a plain search can match. */
export function searchTerms(pattern: string): Uint8Array[] | undefined {
  const parts = parseLikePattern(pattern);
  const floats =
    parts[0]?.kind === 'many' && parts.at(-1)?.kind === 'many' && !parts.some(({ kind }) => kind === 'one');
  const terms = parts.flatMap((part) => (part.kind === 'literal' ? new TextEncoder().encode(part.text) : []));
  return floats && terms.length > 0 ? terms : undefined;
}

/** Goes back only to the latest `%`, so it takes at most the product of the two lengths. */
export function matchLike(pattern: Int16Array, address: Address, length: number): number {
  const { bytes, data } = slabAt(address);
  let at = offsetOf(address);
  const end = at + length;
  let symbol = 0;
  let retrySymbol = -1;
  let retryAt = 0;
  while (at < end) {
    const expected = symbol < pattern.length ? pattern[symbol] : 256;
    symbol++;
    if (expected === bytes[at]) at++;
    else if (expected === ANY_CHARACTER) at = nextCharacter(bytes, at, end);
    else if (expected === ANY_TEXT) {
      if (symbol === pattern.length) return 1;
      retrySymbol = symbol;
      at = retryAt = nextCandidate(pattern[symbol], data, at, end);
    } else if (retrySymbol < 0) return 0;
    else {
      symbol = retrySymbol;
      at = retryAt = nextCandidate(pattern[symbol], data, nextCharacter(bytes, retryAt, end), end);
    }
  }
  while (symbol < pattern.length && pattern[symbol] === ANY_TEXT) symbol++;
  return +(symbol === pattern.length);
}

/** The first place from `at` where what follows a `%` may start. */
function nextCandidate(symbol: number, data: DataView, at: number, end: number): number {
  return symbol < 0 ? at : findByte(data, at, end, symbol);
}

function nextCharacter(bytes: Uint8Array, start: number, end: number): number {
  let at = start + 1;
  while (at < end && (bytes[at] & 0xc0) === 0x80) at++;
  return at;
}
