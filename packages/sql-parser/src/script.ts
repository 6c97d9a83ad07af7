import { Scanner } from './tokens/scanner.js';
import { nextStatement } from './tokens/statements.js';
import type { Token } from './tokens/vocabulary.js';

/** Whether the text ends in a semicolon that is outside every string and comment. */
export function isComplete(sql: string): boolean {
  const scanner = new Scanner(sql);
  let last: Token | undefined;
  for (let token = scanner.next(); token !== undefined; token = scanner.next()) last = token;
  return last?.kind.name === ';';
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
