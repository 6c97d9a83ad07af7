import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export interface ResolvedCall {
  name: string;
  args: readonly Scalar[];
  type: DataType;
}
export function resolveAggregate(
  name: string,
  args: readonly Scalar[],
  withinGroup?: { value: Scalar; descending: boolean },
): ResolvedCall {
  throw new Error('not implemented');
}
export function resolveWindowFunction(name: string, args: readonly Scalar[]): ResolvedCall {
  throw new Error('not implemented');
}
export function functionKind(name: string): 'scalar' | 'aggregate' | 'window' | undefined {
  throw new Error('not implemented');
}
export function implementAggregate(
  name: string,
  argTypes: readonly DataType[],
  resultType: DataType,
): () => { add(...values: Value[]): void; result(): Value } {
  throw new Error('not implemented');
}
export function emptyValue(call: AggregateCall): Constant {
  throw new Error('not implemented');
}
export function splitAggregate(
  call: AggregateCall,
  ids: IdSource,
): { partials: AggregateCall[]; finals: AggregateCall[]; result: Scalar } | undefined {
  throw new Error('not implemented');
}
