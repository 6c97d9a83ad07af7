import type { Span } from '../tree/source.js';
import { PlanisphereError, type Position } from './planisphere-error.js';

/** How much of a long line is shown on each side of the fault. */
const CONTEXT_LENGTH = 60;

/**
 * Gives an error that has a span its `position`, and a message with the source line, a caret and
 * the suggestion. Anything else that was thrown, or is located already, is returned as it is.
 */
export function locateError<Thrown>(error: Thrown, sql: string): Thrown | PlanisphereError {
  if (!(error instanceof PlanisphereError) || error.position || !error.span) return error;
  return locatedAt(error.span, error, sql);
}

/** Locates within a script an error from one of its statements, which starts at the given offset. */
export function relocateError<Thrown>(error: Thrown, script: string, offset: number): Thrown | PlanisphereError {
  if (!(error instanceof PlanisphereError) || !error.span) return error;
  return locatedAt({ start: error.span.start + offset, end: error.span.end + offset }, error, script);
}

function locatedAt(span: Span, { code, reason, suggestion, cause }: PlanisphereError, sql: string): PlanisphereError {
  const position = positionAt(sql, Math.min(span.start, sql.length));
  const lines = [`${reason} (line ${position.line}, column ${position.column})`, ...excerpt(sql, span, position)];
  if (suggestion !== undefined) lines.push(`Did you mean "${suggestion}"?`);
  return new PlanisphereError(code, lines.join('\n'), { span, suggestion, position, reason, cause });
}

function positionAt(sql: string, offset: number): Position {
  let line = 1;
  let lineStart = 0;
  for (const lineBreak of sql.slice(0, offset).matchAll(/\r\n?|\n/g)) {
    line++;
    lineStart = lineBreak.index + lineBreak[0].length;
  }
  return { offset, line, column: offset - lineStart + 1 };
}

function excerpt(sql: string, span: Span, { offset, column }: Position): [string, string] {
  const before =
    column > CONTEXT_LENGTH + 1
      ? `...${sql.slice(offset - CONTEXT_LENGTH, offset)}`
      : sql.slice(offset - column + 1, offset);
  const [rest] = sql.slice(offset, offset + CONTEXT_LENGTH + 1).split(/[\r\n]/, 1);
  const after = rest.length > CONTEXT_LENGTH ? `${rest.slice(0, CONTEXT_LENGTH)}...` : rest;
  const width = Math.max(1, Math.min(span.end - offset, rest.length, CONTEXT_LENGTH));
  // A tab would push the caret out of line, and an escape character would drive the terminal.
  const shown = (before + after).replace(/\p{Control}/gu, ' ');
  return [`  ${shown}`, `  ${' '.repeat([...before].length)}${'^'.repeat(width)}`];
}
