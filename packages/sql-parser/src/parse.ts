import { locateError } from './errors/locate-error.js';
import { Mismatch } from './errors/mismatch.js';
import { PlanisphereError } from './errors/planisphere-error.js';
import { syntaxError } from './errors/syntax-error.js';
import { resetDepth } from './grammar/depth.js';
import { engine } from './grammar/engine.js';
import { spanOf } from './grammar/notation.js';
import { expression } from './grammar/operators.js';
import { statement } from './grammar/statements.js';
import { Scanner } from './tokens/scanner.js';
import { nextStatement } from './tokens/statements.js';
import type { Token } from './tokens/vocabulary.js';
import type { Expression } from './tree/expressions.js';
import type { Statement } from './tree/statements.js';

type Parser<Tree> = (tokens: Token[]) => Tree;

const wholeStatement = entry('WholeStatement', statement);
const wholeExpression = entry('WholeExpression', expression);

/**
 * Parses exactly one statement, with or without a semicolon.
 * @throws A located `PlanisphereError`: `SYNTAX_ERROR`, `UNSUPPORTED` or `LIMIT_EXCEEDED`.
 */
export function parse(sql: string): Statement {
  return parseOne(sql, wholeStatement, 'statement');
}

/** Parses exactly one expression. It throws as `parse` does. */
export function parseExpression(sql: string): Expression {
  return parseOne(sql, wholeExpression, 'expression');
}

/** Parses any number of statements, whose spans are offsets into the whole script. It throws as `parse` does. */
export function parseScript(sql: string): Statement[] {
  return scanning(sql, (scanner) => {
    const statements: Statement[] = [];
    for (let tokens = nextStatement(scanner); tokens !== undefined; tokens = nextStatement(scanner)) {
      statements.push(parseTokens(tokens, wholeStatement));
    }
    return statements;
  });
}

function parseOne<Tree>(sql: string, parser: Parser<Tree>, what: string): Tree {
  return scanning(sql, (scanner) => {
    const tokens = nextStatement(scanner);
    if (tokens === undefined) {
      throw new PlanisphereError('SYNTAX_ERROR', `the text holds no ${what}`, { span: { start: 0, end: 0 } });
    }
    const tree = parseTokens(tokens, parser);
    const surplus = nextStatement(scanner);
    if (surplus === undefined) return tree;
    throw new PlanisphereError('SYNTAX_ERROR', `expected only one ${what}`, { span: spanOf(surplus[0]) });
  });
}

function scanning<Result>(sql: string, read: (scanner: Scanner) => Result): Result {
  if (typeof sql !== 'string')
    throw new PlanisphereError('INVALID_ARGUMENT', `SQL must be a string, not ${typeof sql}`);
  try {
    return read(new Scanner(sql));
  } catch (error) {
    throw locateError(error, sql);
  }
}

function parseTokens<Tree>(tokens: Token[], parser: Parser<Tree>): Tree {
  try {
    return parser(tokens);
  } catch (error) {
    throw error instanceof Mismatch ? syntaxError(error, tokens, parser) : error;
  }
}

function entry<Tree>(name: string, body: () => Tree): Parser<Tree> {
  return engine.defineEntry(name, () => {
    resetDepth();
    return body();
  });
}
