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

/** A Chevrotain token type, with what the grammar asks about it most often close at hand. */
export interface TokenKind {
  readonly name: TokenName;
  readonly category: TokenName | undefined;
  readonly type: TokenType;
  readonly index: number;
}

/** A token. Its `image` is its value, without quotes or escapes; for an invalid one, what is wrong. */
export interface Token extends IToken {
  endOffset: number;
  kind: TokenKind;
}

const kinds = new Map<string, TokenKind>();

function define(names: readonly TokenName[], category?: TokenName): void {
  const categories = category === undefined ? [] : [tokenKind(category).type];
  for (const name of names) {
    // `createToken` lists a category's members again for each new one. The parser lists the rest of them at once.
    const type = name === 'EOF' ? EOF : createToken({ name, categories: name === names[0] ? categories : [] });
    type.CATEGORIES = categories;
    kinds.set(name, { name, category, type, index: type.tokenTypeIdx ?? 0 });
  }
}

define(['EOF', 'word', ...SYMBOLS, ...OTHER_TOKENS]);
define(['name', ...RESERVED_KEYWORDS], 'word');
define(['identifier', ...UNRESERVED_KEYWORDS, ...CONTEXTUAL_TOKENS], 'name');
define(['( before query'], '(');

export const VOCABULARY: TokenType[] = [...kinds.values()].map(({ type }) => type);

const INDEX_COUNT = Math.max(...[...kinds.values()].map(({ index }) => index)) + 1;

export function tokenKind(name: string): TokenKind {
  const kind = kinds.get(name);
  if (kind === undefined) throw new Error(`there is no token named ${name}`);
  return kind;
}

/** By their spelling in lower case. */
export const KEYWORD_KINDS: ReadonlyMap<string, TokenKind> = new Map(
  [...RESERVED_KEYWORDS, ...UNRESERVED_KEYWORDS].map((keyword) => [keyword.toLowerCase(), tokenKind(keyword)]),
);

export function isA({ kind }: Token, name: TokenName): boolean {
  return kind.name === name || kind.category === name || (name === 'word' && kind.category === 'name');
}

/** A table as an array by `TokenKind.index`, for the look-ups that are made at nearly every token. */
export function indexed<Value>(table: Readonly<Partial<Record<string, Value>>>): (Value | undefined)[] {
  const values = Array<Value | undefined>(INDEX_COUNT).fill(undefined);
  for (const [name, { index }] of kinds) values[index] = table[name];
  return values;
}

export function makeToken(kind: TokenKind, image: string, start: number, end: number): Token {
  return { image, startOffset: start, endOffset: end - 1, tokenType: kind.type, tokenTypeIdx: kind.index, kind };
}

export function retag(token: Token, kind: TokenKind): void {
  token.kind = kind;
  token.tokenType = kind.type;
  token.tokenTypeIdx = kind.index;
}
