import { limitExceeded, MAX_STATEMENT_LENGTH, MAX_STATEMENT_TOKENS } from '../limits.js';
import { resolveContext } from './context.js';
import type { Scanner } from './scanner.js';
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
