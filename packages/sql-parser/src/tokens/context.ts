import { retag, type Token, indexed, type TokenKind, type TokenName, tokenKind } from './vocabulary.js';

const IDENTIFIER = tokenKind('identifier');
const DOT = tokenKind('.');
const OPEN = tokenKind('(');
const CLOSE = tokenKind(')');
const QUERY_OPEN = tokenKind('( before query');

/** What a keyword becomes before one of some tokens, and what it becomes elsewhere. */
interface Context {
  readonly followers: ReadonlySet<TokenKind>;
  readonly before: TokenKind;
  readonly elsewhere: TokenKind;
}

function kindSet(...names: TokenName[]): ReadonlySet<TokenKind> {
  return new Set(names.map(tokenKind));
}

function becomes(keyword: TokenName, before: TokenName, ...followers: TokenName[]): [TokenName, Context] {
  const elsewhere = tokenKind(keyword);
  return [keyword, { followers: kindSet(...followers), before: tokenKind(before), elsewhere }];
}

function keywordOnlyBefore(keyword: TokenName, ...followers: TokenName[]): [TokenName, Context] {
  const before = tokenKind(keyword);
  return [keyword, { followers: kindSet(...followers), before, elsewhere: IDENTIFIER }];
}

const CONTEXTS = indexed(
  Object.fromEntries([
    becomes('EXISTS', 'EXISTS before (', '( before query'),
    becomes('ROW', 'ROW before (', '(', '( before query'),
    becomes('WITH', 'WITH before TIME', 'TIME'),
    becomes('LEFT', 'identifier', '(', '( before query'),
    becomes('RIGHT', 'identifier', '(', '( before query'),
    ...(['CUBE', 'EXTRACT', 'FILTER', 'OVERLAY', 'POSITION', 'ROLLUP', 'SUBSTRING', 'TRIM'] as const).map((keyword) =>
      keywordOnlyBefore(keyword, '(', '( before query'),
    ),
    keywordOnlyBefore('AT', 'TIME'),
    keywordOnlyBefore('CURRENT', 'ROW'),
    keywordOnlyBefore('DISTRIBUTED', 'BY', 'REPLICATED', 'RANDOMLY'),
    keywordOnlyBefore('GROUPING', 'SETS'),
    keywordOnlyBefore('IF', 'NOT', 'EXISTS'),
    keywordOnlyBefore('NULLS', 'FIRST', 'LAST'),
    keywordOnlyBefore('UNBOUNDED', 'PRECEDING', 'FOLLOWING'),
    keywordOnlyBefore('WITHIN', 'GROUP'),
    keywordOnlyBefore('WITHOUT', 'TIME'),
  ]),
);

const QUERY_STARTS = kindSet('SELECT', 'WITH', 'TABLE');
const QUERY_CONTINUATIONS = kindSet('UNION', 'INTERSECT', 'EXCEPT', 'ORDER', 'LIMIT', 'OFFSET', 'FETCH', ')');

/**
 * Retags the tokens whose meaning depends on what follows them, so that the grammar never needs
 * to backtrack. The last token is the end of the statement.
 */
export function resolveContext(tokens: readonly Token[]): void {
  const closings: number[] = [];
  let latestClosing = -1;
  for (let index = tokens.length - 2; index >= 0; index--) {
    const token = tokens[index];
    if (token.kind === CLOSE) closings.push(index);
    else if (token.kind === OPEN) {
      if (opensQuery(tokens, index, latestClosing)) retag(token, QUERY_OPEN);
      latestClosing = closings.pop() ?? -1;
    } else {
      const context = CONTEXTS[token.kind.index];
      if (context === undefined) continue;
      const isFollowed = context.followers.has(tokens[index + 1].kind);
      const isQualified = index > 0 && tokens[index - 1].kind === DOT;
      retag(token, isFollowed && !isQualified ? context.before : context.elsewhere);
    }
  }
}

/** `((SELECT 1) UNION ...)` holds a query; `((SELECT 1) + 1)` and `((SELECT 1) a JOIN ...)` do not. */
function opensQuery(tokens: readonly Token[], index: number, innerClosing: number): boolean {
  const first = tokens[index + 1].kind;
  if (first === QUERY_OPEN) return innerClosing < 0 || QUERY_CONTINUATIONS.has(tokens[innerClosing + 1].kind);
  if (first.name === 'VALUES') return tokens[index + 2].kind.name.startsWith('(');
  return QUERY_STARTS.has(first);
}
