import { PlanisphereError } from '../errors.js';
import type { DataType } from './data-type.js';
import { typeName } from './type-name.js';

const MAX_QUOTED_LENGTH = 80;

/** A user's text inside a message, cut short when it is long. */
export function quoted(text: string): string {
  return `"${text.length > MAX_QUOTED_LENGTH ? `${text.slice(0, MAX_QUOTED_LENGTH)}...` : text}"`;
}

/** The error for a result that does not fit its type. */
export function outOfRange(type: DataType): PlanisphereError {
  return new PlanisphereError('OUT_OF_RANGE', `${typeName(type)} out of range`);
}

/** The error for `/` or `%` by zero. */
export function divisionByZero(): PlanisphereError {
  return new PlanisphereError('DIVISION_BY_ZERO', 'division by zero');
}

export function invalidText(text: string, type: DataType, reason?: string): PlanisphereError {
  const message = `invalid input for type ${typeName(type)}: ${quoted(text)}`;
  return new PlanisphereError('INVALID_VALUE', reason === undefined ? message : `${message} (${reason})`);
}

export function textOutOfRange(text: string, type: DataType): PlanisphereError {
  return new PlanisphereError('OUT_OF_RANGE', `value ${quoted(text)} is out of range for type ${typeName(type)}`);
}

export function invalidArgument(message: string): PlanisphereError {
  return new PlanisphereError('INVALID_ARGUMENT', message);
}

/** The error for computing what a catalog only declares: a function of the caller's, or a value of an opaque type. */
export function onlyDeclared(what: string): PlanisphereError {
  return new PlanisphereError('UNSUPPORTED', `${what} is only declared, so only the engine that has it can compute it`);
}
