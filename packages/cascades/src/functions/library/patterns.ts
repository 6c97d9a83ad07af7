import type { Call, Scalar } from '../../scalar/scalar.js';
import { characterCount, lowerCase } from '../../types/characters.js';
import { invalidArgument } from '../../types/failures.js';
import { matchesLike, parseLikePattern } from '../../types/like-pattern.js';
import {
  type Caller,
  type ComputedOverload,
  expansion,
  optionalAfter,
  overload,
  rememberingLast,
  type ScalarFunction,
  typedOverload,
} from '../definition.js';

function likeOverloads(fold: (text: string) => string): ComputedOverload[] {
  const implement = (): ((text: string, pattern: string) => boolean) => {
    const partsOf = rememberingLast((pattern) => parseLikePattern(fold(pattern)));
    return (text, pattern) => matchesLike(fold(text), partsOf(pattern));
  };
  return [typedOverload(['text', 'text'], 'boolean', implement)];
}

function mayEndInEscape({ args: [, pattern] }: Call): boolean {
  return pattern.kind !== 'constant' || String(pattern.literal).endsWith('\\');
}

/** The pattern with a backslash in the place of its own escape character. */
function withBackslashEscape(pattern: string, escape: string): string {
  if (characterCount(escape) > 1) throw invalidArgument('an ESCAPE is one character, or empty');
  let isEscaped = false;
  return Array.from(pattern, (character) => {
    const wasEscaped = isEscaped;
    isEscaped = !wasEscaped && character === escape;
    return isEscaped ? '\\' : character === '\\' && !wasEscaped ? '\\\\' : character;
  }).join('');
}

const SIMILAR_SYMBOLS = new Map(Object.entries({ '%': '.*', _: '.', '.': '\\.', '^': '\\^', $: '\\$', '(': '(?:' }));

/** A SIMILAR TO pattern as a regular expression. What lies between two escaped double quotes becomes its group. */
function similarToRegex(pattern: string, escape = '\\'): string {
  const quoteMarks = [')(', ')(?:'];
  const translate = (token: string): string => {
    if (token === '\\"') return quoteMarks.shift() ?? '"';
    // What comes before the group takes as little as it can.
    return token === '%' && quoteMarks.length === 2 ? '.*?' : (SIMILAR_SYMBOLS.get(token) ?? token);
  };
  const body = withBackslashEscape(pattern, escape).replace(/\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]])*\]|./gs, translate);
  return `^(?:${body})$`;
}

function similarTo([text, ...pattern]: readonly Scalar[], call: Caller): Scalar {
  return call('~', text, call('similar_to_escape', ...pattern));
}

export const PATTERN_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'like',
    description:
      'Whether the whole text matches: `_` is any character, `%` any run of them, and `\\` escapes unless ESCAPE names another.',
    example: ["'abc' LIKE 'a%'", 't'],
    mayFail: mayEndInEscape,
    overloads: likeOverloads((text) => text),
  },
  {
    name: 'ilike',
    description: 'LIKE in any case.',
    example: ["'abc' ILIKE 'A_C'", 't'],
    mayFail: mayEndInEscape,
    overloads: likeOverloads(lowerCase),
  },
  {
    name: 'similar to',
    description:
      'Whether the whole text matches a LIKE pattern that may also hold `|`, `*`, `+`, `?`, `{m,n}`, parentheses and brackets.',
    example: ["'abc' SIMILAR TO '%(b|d)%'", 't'],
    overloads: [
      expansion(['text', 'text'], 'boolean', similarTo),
      expansion(['text', 'text', 'text'], 'boolean', similarTo),
    ],
  },
  {
    name: 'similar_to_escape',
    description: 'A SIMILAR TO pattern as a regular expression.',
    mayFail: true,
    overloads: optionalAfter(1, overload(['text', 'text'], 'text', similarToRegex)),
  },
  {
    name: 'like_escape',
    description: 'A pattern with an ESCAPE clause, as one without.',
    mayFail: true,
    overloads: [overload(['text', 'text'], 'text', withBackslashEscape)],
  },
];
