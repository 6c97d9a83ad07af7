import { limitExceeded, MAX_STATEMENT_LENGTH, MAX_STATEMENT_TOKENS } from '../limits.js';
import { resolveContext } from './context.js';
import { Scanner } from './scanner.js';
import { makeToken, type Token, tokenKind } from './vocabulary.js';

const SEMICOLON = tokenKind(';');
const END = tokenKind('EOF');

/** The tokens of the scanner's next statement, ending in EOF; undefined when no statement is left. */
export function nextStatement(scanner: Scanner): Token[] | undefined {
  let token = scanner.next();
  while (token?.kind === SEMICOLON) token = scanner.next();
  if (token === undefined) return undefined;
  const tokens: Token[] = [];
  const first = token.startOffset;
  let end = first;
  for (; token !== undefined && token.kind !== SEMICOLON; token = scanner.next()) {
    end = token.endOffset + 1;
    if (tokens.push(token) > MAX_STATEMENT_TOKENS) {
      throw limitExceeded(MAX_STATEMENT_TOKENS, 'tokens', { start: token.startOffset, end });
    }
    if (end - first > MAX_STATEMENT_LENGTH) {
      throw limitExceeded(MAX_STATEMENT_LENGTH, 'characters', { start: token.startOffset, end });
    }
  }
  tokens.push(makeToken(END, '', end, end));
  resolveContext(tokens);
  return tokens;
}

/** Whether the text ends in a semicolon that is outside every string and comment. */
export function isComplete(sql: string): boolean {
  const scanner = new Scanner(sql);
  let last: Token | undefined;
  for (let token = scanner.next(); token !== undefined; token = scanner.next()) last = token;
  return last?.kind === SEMICOLON;
}

/** The text of each statement of a script, from its first token to its last, without parsing any. */
export function splitStatements(sql: string): string[] {
  const scanner = new Scanner(sql);
  const statements: string[] = [];
  for (let tokens = nextStatement(scanner); tokens !== undefined; tokens = nextStatement(scanner)) {
    statements.push(sql.slice(tokens[0].startOffset, tokens[tokens.length - 1].startOffset));
  }
  return statements;
}
