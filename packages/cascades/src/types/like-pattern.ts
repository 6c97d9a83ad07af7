import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export type LikePart = { kind: 'literal'; text: string } | { kind: 'one' } | { kind: 'many' };
export function parseLikePattern(pattern: string): readonly LikePart[] {
  throw new Error('not implemented');
}
