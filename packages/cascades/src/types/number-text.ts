import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export function decimalTypeOfText(text: string): DataType {
  throw new Error('not implemented');
}
export function typeOfNumberText(text: string): DataType {
  throw new Error('not implemented');
}
