import { skipCharacters } from './characters.js';
import { invalidArgument } from './failures.js';

/** A run of literal text, `_` (one character) or `%` (any number of them). */
export type LikePart =
  { readonly kind: 'literal'; readonly text: string } | { readonly kind: 'one' } | { readonly kind: 'many' };

const ONE: LikePart = { kind: 'one' };
const MANY: LikePart = { kind: 'many' };

/** The parts of a pattern whose escape is the backslash. No two literals are neighbours, and no two `many`. */
export function parseLikePattern(pattern: string): readonly LikePart[] {
  const parts: LikePart[] = [];
  let text = '';
  for (let i = 0; i < pattern.length; i++) {
    const character = pattern[i];
    if (character !== '%' && character !== '_') {
      if (character === '\\' && ++i === pattern.length)
        throw invalidArgument('a LIKE pattern must not end with its escape character');
      text += pattern[i];
      continue;
    }
    if (text !== '') parts.push({ kind: 'literal', text });
    text = '';
    if (character === '_') parts.push(ONE);
    else if (parts.at(-1) !== MANY) parts.push(MANY);
  }
  if (text !== '') parts.push({ kind: 'literal', text });
  return parts;
}

/** Whether the whole text matches. Only the latest `%` is ever retried, so the time is at most text times pattern. */
export function matchesLike(text: string, parts: readonly LikePart[]): boolean {
  let position = 0;
  let retryPart = -1;
  let retryPosition = 0;
  for (let index = 0; index < parts.length || position < text.length;) {
    const part = parts.at(index++);
    if (part?.kind === 'many') {
      if (index === parts.length) return true;
      retryPart = index;
      retryPosition = position;
    } else if (part?.kind === 'one' && position < text.length) {
      position = skipCharacters(text, position, 1);
    } else if (part?.kind === 'literal' && text.startsWith(part.text, position)) {
      position += part.text.length;
    } else {
      if (retryPart < 0 || retryPosition >= text.length) return false;
      const first = parts[retryPart];
      const next = skipCharacters(text, retryPosition, 1);
      position = retryPosition = first.kind === 'literal' ? text.indexOf(first.text, next) : next;
      if (position < 0) return false;
      index = retryPart;
    }
  }
  return true;
}
