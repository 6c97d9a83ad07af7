import type { DataType } from '../types/data-type.js';
import type { Value, Operation, Integer } from '../types/value.js';
import type { Scalar, AggregateCall, Constant } from '../scalar/scalar.js';
import type { IdSource } from '../algebra/id-source.js';
export function yearOfDate(date: number): number {
  throw new Error('not implemented');
}
export function monthOfDate(date: number): number {
  throw new Error('not implemented');
}
export function dayOfDate(date: number): number {
  throw new Error('not implemented');
}
export function dateFromParts(year: number, month: number, day: number): number {
  throw new Error('not implemented');
}
export function daysInMonth(year: number, month: number): number {
  throw new Error('not implemented');
}
