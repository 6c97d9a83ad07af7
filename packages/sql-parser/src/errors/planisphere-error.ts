import type { Span } from '../tree/source.js';

/** What went wrong, for programs to switch on. */
export type ErrorCode =
  | 'SYNTAX_ERROR'
  | 'UNSUPPORTED'
  | 'UNKNOWN_TABLE'
  | 'UNKNOWN_COLUMN'
  | 'UNKNOWN_FUNCTION'
  | 'UNKNOWN_TYPE'
  | 'AMBIGUOUS_NAME'
  | 'ALREADY_EXISTS'
  | 'TYPE_MISMATCH'
  | 'INVALID_QUERY'
  | 'INVALID_ARGUMENT'
  | 'INVALID_VALUE'
  | 'OUT_OF_RANGE'
  | 'DIVISION_BY_ZERO'
  | 'CARDINALITY_VIOLATION'
  | 'CONSTRAINT_VIOLATION'
  | 'TRANSACTION_CONFLICT'
  | 'BAD_FILE'
  | 'NOT_ALLOWED'
  | 'LIMIT_EXCEEDED'
  | 'OUT_OF_MEMORY'
  | 'CANCELLED'
  | 'CLOSED'
  | 'UNAVAILABLE'
  | 'INTERNAL';

/** A place in the SQL text. `offset` counts from 0; `line` and `column` count from 1. */
export interface Position {
  readonly offset: number;
  readonly line: number;
  readonly column: number;
}

/** What an error can carry besides its code and message. */
export interface ErrorDetails {
  readonly span?: Span | undefined;
  /** The name that was probably meant, as `suggest` returns it. */
  readonly suggestion?: string | undefined;
  readonly position?: Position | undefined;
  readonly reason?: string | undefined;
  readonly cause?: unknown;
}

/** The error that every package throws. */
export class PlanisphereError extends Error {
  override readonly name = 'PlanisphereError';
  readonly code: ErrorCode;
  readonly span: Span | undefined;
  readonly suggestion: string | undefined;
  /** Set by `locateError`, which also puts the source line into the message. */
  readonly position: Position | undefined;
  /** The message without the position, the source line and the suggestion. */
  readonly reason: string;

  constructor(code: ErrorCode, message: string, details: ErrorDetails = {}) {
    super(message, details.cause === undefined ? undefined : { cause: details.cause });
    this.code = code;
    this.span = details.span;
    this.suggestion = details.suggestion;
    this.position = details.position;
    this.reason = details.reason ?? message;
  }
}
