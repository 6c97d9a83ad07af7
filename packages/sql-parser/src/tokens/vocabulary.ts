import { createToken, EOF, type IToken, type TokenType } from 'chevrotain';
import { type Keyword, RESERVED_KEYWORDS, UNRESERVED_KEYWORDS } from './keywords.js';

// prettier-ignore
export const SYMBOLS = [
  '(', ')', '[', ']', ',', ';', '.', '::', '=', '<>', '!=', '<', '<=', '>', '>=', '+', '-', '*', '/', '%', '^', '||',
  '~', '~*', '!~', '!~*', '~~', '~~*', '!~~', '!~~*', '^@', '&', '|', '#', '<<', '>>', '@', '|/', '||/',
  // These are scanned only so that they can be named as unsupported.
  '->', '->>', '#>', '#>>', '@>', '<@', '&&', '@@', '=>',
] as const;

const OTHER_TOKENS = ['number', 'string', 'bit string', 'parameter', 'invalid'] as const;

/** Keywords that the token after them gives another meaning. */
const CONTEXTUAL_TOKENS = ['EXISTS before (', 'ROW before (', 'WITH before TIME'] as const;

/** `name` is any identifier or unreserved keyword; `word` includes the reserved ones. */
export type TokenName =
  | Keyword
  | (typeof SYMBOLS | typeof OTHER_TOKENS | typeof CONTEXTUAL_TOKENS)[number]
  | 'word'
  | 'name'
  | 'identifier'
  | '( before query'
  | 'EOF';

/** A token. Its `image` is its value, without quotes or escapes; for an invalid one, what is wrong. */
export interface Token extends IToken {
  endOffset: number;
}

const types = new Map<string, TokenType>([['EOF', EOF]]);

function define(names: readonly TokenName[], category?: TokenName): void {
  const categories = category === undefined ? [] : [tokenType(category)];
  for (const name of names) types.set(name, createToken({ name, categories }));
}

define(['word', ...SYMBOLS, ...OTHER_TOKENS]);
define(['name', ...RESERVED_KEYWORDS], 'word');
define(['identifier', ...UNRESERVED_KEYWORDS, ...CONTEXTUAL_TOKENS], 'name');
define(['( before query'], '(');

export const VOCABULARY: TokenType[] = [...types.values()];

export function tokenType(name: string): TokenType {
  const type = types.get(name);
  if (type === undefined) throw new Error(`there is no token named ${name}`);
  return type;
}

/** By their spelling in lower case. */
export const KEYWORD_TYPES: ReadonlyMap<string, TokenType> = new Map(
  [...RESERVED_KEYWORDS, ...UNRESERVED_KEYWORDS].map((keyword) => [keyword.toLowerCase(), tokenType(keyword)]),
);

export function makeToken(type: TokenType, image: string, start: number, end: number): Token {
  return { image, startOffset: start, endOffset: end - 1, tokenType: type, tokenTypeIdx: type.tokenTypeIdx ?? 0 };
}

export function retag(token: Token, type: TokenType): void {
  token.tokenType = type;
  token.tokenTypeIdx = type.tokenTypeIdx ?? 0;
}
