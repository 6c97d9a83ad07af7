import type { Parameter } from '@planisphere/sql-parser';
import { constant } from '../../scalar/constant.js';
import type { Constant } from '../../scalar/scalar.js';
import { UNKNOWN } from '../../types/data-type.js';
import { fromPublicValue, typeOfPublicValue } from '../../types/public-value.js';
import { fail } from '../failures.js';
import type { Scope } from '../scope.js';

export function parameterValue(node: Parameter, { binding: { parameters } }: Scope): unknown {
  const { position } = node;
  if (position < 1 || position > parameters.length || parameters[position - 1] === undefined) {
    fail('INVALID_ARGUMENT', `no value is given for parameter $${position}`, node);
  }
  return parameters[position - 1];
}

/** Strings and null take the type of what they meet, as literals do. */
export function parameterConstant(value: unknown): Constant {
  if (value === null || typeof value === 'string') return constant(value, UNKNOWN);
  const type = typeOfPublicValue(value);
  return constant(fromPublicValue(value, type), type);
}

export function bindParameter(node: Parameter, scope: Scope): Constant {
  return parameterConstant(parameterValue(node, scope));
}
