import { isFloatType } from '../types/coercion.js';
import { BOOLEAN, type DataType } from '../types/data-type.js';
import type { Value } from '../types/value.js';
import type { Constant, Literal } from './scalar.js';

function toLiteral(value: Value): Literal {
  if (typeof value === 'bigint') return String(value);
  if (typeof value !== 'number') return value;
  if (Object.is(value, -0)) return '-0';
  return Number.isFinite(value) ? value : String(value);
}

/** A constant that holds the value. */
export function constant(value: Value, type: DataType): Constant {
  return { kind: 'constant', literal: toLiteral(value), type };
}

/** The value that a constant holds. */
export function constantValue({ literal, type }: Constant): Value {
  if (typeof literal !== 'string' || type.kind === 'text' || type.kind === 'bytea' || type.kind === 'unknown')
    return literal;
  return isFloatType(type) ? Number(literal) : BigInt(literal);
}

/** The constant TRUE. */
export const TRUE = constant(true, BOOLEAN);

/** The constant FALSE. */
export const FALSE = constant(false, BOOLEAN);
