import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export function resolveCall(name: string, args: readonly Scalar[], now?: Integer): Scalar {
  throw new Error('not implemented');
}
export function implementCall(
  name: string,
  argTypes: readonly DataType[],
  resultType: DataType,
): { strict: boolean; run: Operation } {
  throw new Error('not implemented');
}
export function pinClock(scalar: Scalar, now: Integer): Scalar {
  throw new Error('not implemented');
}
export function isVolatile(scalar: Scalar): boolean {
  throw new Error('not implemented');
}
export function mayFail(scalar: Scalar): boolean {
  throw new Error('not implemented');
}
export function isStrict(call: Scalar): boolean {
  throw new Error('not implemented');
}
