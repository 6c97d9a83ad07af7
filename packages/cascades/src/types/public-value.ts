import { PlanisphereError } from '../errors.js';
import { byteaToBytes, bytesToBytea } from './bytes.js';
import { implementCast } from './cast.js';
import { isFloatType } from './coercion.js';
import { BOOLEAN, BYTEA, type DataType, DOUBLE, TIMESTAMPTZ, UNKNOWN } from './data-type.js';
import { formatTimestamp } from './datetime-text.js';
import { formatterFor } from './format.js';
import { multiplyIntegers } from './integer.js';
import { shortestReal, typeOfNumberText } from './number-text.js';
import { parseValue } from './parse.js';
import type { Integer, Operation, Value } from './value.js';

/** A value as a query returns it. */
export type PublicValue = null | boolean | number | bigint | string | Uint8Array;

/** A function that turns the type's values, NULL aside, into what a query returns. */
export function publisherFor(type: DataType): Operation<PublicValue> {
  switch (type.kind) {
    case 'boolean':
    case 'smallint':
    case 'integer':
    case 'bigint':
    case 'double':
      return (value: boolean | Integer) => value;
    case 'real':
      return shortestReal;
    case 'bytea':
      return byteaToBytes;
    case 'timestamp':
      return (value: Integer) => formatTimestamp(value, 'T', '');
    case 'timestamptz':
      return (value: Integer) => formatTimestamp(value, 'T', 'Z');
    default:
      return formatterFor(type);
  }
}

/** Integers are numbers, or bigints beyond 2^53; decimals are exact strings; dates and timestamps are ISO strings. */
export function toPublicValue(value: Value, type: DataType): PublicValue {
  return value === null ? null : publisherFor(type)(value);
}

function notAValue(value: unknown): PlanisphereError {
  const found = value instanceof Date ? 'an invalid Date' : Array.isArray(value) ? 'an array' : typeof value;
  return new PlanisphereError(
    'INVALID_ARGUMENT',
    `expected null, a boolean, number, bigint, string, Date or Uint8Array, but found ${found}`,
  );
}

/** The type of a JavaScript value as a parameter: that of the literal one would write for it. */
export function typeOfPublicValue(value: unknown): DataType {
  if (value === null || typeof value === 'string') return UNKNOWN;
  if (typeof value === 'boolean') return BOOLEAN;
  if (typeof value === 'bigint' || Number.isSafeInteger(value)) return typeOfNumberText(String(value));
  if (typeof value === 'number') return DOUBLE;
  if (value instanceof Uint8Array) return BYTEA;
  if (value instanceof Date) return TIMESTAMPTZ;
  throw notAValue(value);
}

/** Reads a JavaScript value as a value of the type. */
export function fromPublicValue(value: unknown, type: DataType): Value {
  if (value === null) return null;
  if (typeof value === 'number' && isFloatType(type)) return implementCast(DOUBLE, type)(value);
  if (typeof value === 'string' || typeof value === 'number' || typeof value === 'bigint')
    return parseValue(String(value), type);
  if (typeof value === 'boolean') return implementCast(BOOLEAN, type)(value);
  if (value instanceof Uint8Array) return implementCast(BYTEA, type)(bytesToBytea(value));
  if (value instanceof Date && !Number.isNaN(value.getTime()))
    return implementCast(TIMESTAMPTZ, type)(multiplyIntegers(value.getTime(), 1000));
  throw notAValue(value);
}
