import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export function comparatorFor(type: DataType): (a: Value, b: Value) => number {
  throw new Error('not implemented');
}
export function equalityKeyFor(type: DataType): (value: Value) => Value {
  throw new Error('not implemented');
}
