import { PlanisphereError } from './errors/planisphere-error.js';
import type { Expression } from './tree/expressions.js';
import type { Statement } from './tree/statements.js';

function unavailable(text: unknown): never {
  throw new PlanisphereError('UNSUPPORTED', `no grammar for ${String(text)}`);
}

/** Parses exactly one statement. Errors come located. */
export const parse: (sql: string) => Statement = unavailable;
/** Parses statements separated by semicolons; spans are offsets into the whole script. */
export const parseScript: (sql: string) => Statement[] = unavailable;
/** Parses one expression. */
export const parseExpression: (sql: string) => Expression = unavailable;
/** SQL text that parses to the same tree. */
export const print: (node: Statement | Expression) => string = unavailable;
/** Whether the text ends in a semicolon that is outside every string and comment. */
export const isComplete: (sql: string) => boolean = unavailable;
/** The text of each statement of a script, without parsing any. */
export const splitStatements: (sql: string) => string[] = unavailable;
/** A name as SQL, in quotes if it needs them. */
export const quoteName: (name: string) => string = unavailable;
/** A string as an SQL literal. */
export const quoteString: (value: string) => string = unavailable;
