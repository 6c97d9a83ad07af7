import { PlanisphereError } from './errors/planisphere-error.js';
import type { Span } from './tree/source.js';

/** The most characters in one statement. A script may hold any number of statements. */
export const MAX_STATEMENT_LENGTH = 64_000_000;

/** The most words, literals and symbols in one statement. */
export const MAX_STATEMENT_TOKENS = 5_000_000;

/** How deeply parentheses, calls, subqueries and the like may nest. */
export const MAX_NESTING = 200;

/** How tall a tree may be, counting each link of a chain such as `a + b + c` or of joins. */
export const MAX_TREE_HEIGHT = 1_000;

/** The highest parameter number, as in PostgreSQL. */
export const MAX_PARAMETERS = 65_535;

export function limitExceeded(limit: number, counted: string, span: Span): PlanisphereError {
  const message = `the statement has more than ${limit.toLocaleString('en-US')} ${counted}`;
  return new PlanisphereError('LIMIT_EXCEEDED', message, { span });
}
