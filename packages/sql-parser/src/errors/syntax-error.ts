import { spanOf } from '../grammar/notation.js';
import { KEYWORD_KINDS, makeToken, type Token } from '../tokens/vocabulary.js';
import { Mismatch } from './mismatch.js';
import { PlanisphereError } from './planisphere-error.js';
import { suggest } from './suggest.js';
import { unsupported, unsupportedFeatureAt } from './unsupported.js';

/** Each guess at a misspelt keyword costs a parse, so none is made in a longer statement. */
const MAX_TOKENS_TO_GUESS_IN = 20_000;
const MAX_QUOTED_LENGTH = 40;

type Parser = (tokens: Token[]) => unknown;

/** The error to report for a statement whose tokens the given parser did not accept. */
export function syntaxError(mismatch: Mismatch, tokens: Token[], parser: Parser): PlanisphereError {
  const failed = indexOf(mismatch, tokens);
  const token = tokens[failed];
  const span = spanOf(token);
  if (token.kind.name === 'invalid') {
    return new PlanisphereError('SYNTAX_ERROR', `syntax error: ${token.image}`, { span });
  }
  const feature = unsupportedFeatureAt(tokens, failed);
  if (feature !== undefined) return unsupported(feature, span);
  const typo = misspeltKeyword(tokens, failed, parser);
  if (typo) {
    const details = { span: spanOf(typo.token), suggestion: typo.keyword };
    return new PlanisphereError('SYNTAX_ERROR', `syntax error at ${describe(typo.token)}`, details);
  }
  const message = `syntax error at ${describe(token)}: expected ${mismatch.expected}${hintAbout(token, mismatch)}`;
  return new PlanisphereError('SYNTAX_ERROR', message, { span });
}

function indexOf({ token }: Mismatch, tokens: readonly Token[]): number {
  const index = tokens.findIndex((candidate) => candidate === token);
  return index < 0 ? tokens.length - 1 : index;
}

function describe({ kind, image }: Token): string {
  if (kind.name === 'EOF') return 'the end of the statement';
  return JSON.stringify(image.length > MAX_QUOTED_LENGTH ? `${image.slice(0, MAX_QUOTED_LENGTH)}...` : image);
}

function hintAbout(token: Token, { expected }: Mismatch): string {
  const isReserved = token.kind.category === 'word';
  return isReserved && expected === 'a name' ? '; a reserved word is a name only in double quotes' : '';
}

/**
 * The keyword that lets parsing get furthest in place of a similar name. The name may come before
 * the failure, since `SELECT a FORM t` reads as an alias up to `t`.
 */
function misspeltKeyword(
  tokens: Token[],
  failed: number,
  parser: Parser,
): { token: Token; keyword: string } | undefined {
  if (tokens.length > MAX_TOKENS_TO_GUESS_IN) return undefined;
  let best: { token: Token; keyword: string } | undefined;
  let furthest = Math.min(failed + 1, tokens.length - 1);
  for (let index = failed; index >= Math.max(0, failed - 2); index--) {
    const token = tokens[index];
    if (token.kind.name !== 'identifier') continue;
    for (const [word, kind] of KEYWORD_KINDS) {
      if (suggest(token.image, [word]) === undefined) continue;
      const corrected = tokens.with(index, makeToken(kind, word, token.startOffset, token.endOffset + 1));
      const reached = progress(corrected, parser);
      if (reached > furthest) [best, furthest] = [{ token, keyword: kind.name }, reached];
    }
  }
  return best;
}

/** How many tokens the parser accepts. */
function progress(tokens: Token[], parser: Parser): number {
  try {
    parser(tokens);
    return tokens.length;
  } catch (error) {
    return error instanceof Mismatch ? indexOf(error, tokens) : 0;
  }
}
