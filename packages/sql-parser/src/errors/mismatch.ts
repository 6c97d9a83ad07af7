import type { IToken } from 'chevrotain';

/** The token at which the grammar could not go on, and what it needed there. */
export class Mismatch extends Error {
  constructor(
    readonly token: IToken,
    readonly expected: string,
  ) {
    super(`expected ${expected}`);
  }
}

const DESCRIPTIONS = new Map([
  ['word', 'a name'],
  ['name', 'a name'],
  ['number', 'a number'],
  ['string', 'a string'],
  ['( before query', 'a query in parentheses'],
]);

/** A kind of token, in words that complete "expected ...". */
export function describeToken(name: string): string {
  return DESCRIPTIONS.get(name) ?? (/^\w/.test(name) ? name : `"${name}"`);
}
