import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export type PublicValue = null | boolean | number | bigint | string | Uint8Array;
export function toPublicValue(value: Value, type: DataType): PublicValue {
  throw new Error('not implemented');
}
export function fromPublicValue(value: unknown, type: DataType): Value {
  throw new Error('not implemented');
}
export function typeOfPublicValue(value: unknown): DataType {
  throw new Error('not implemented');
}
