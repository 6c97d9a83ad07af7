import { type DataType, DOUBLE, REAL } from './data-type.js';
import { outOfRange } from './failures.js';

/** The nearest whole number, with halves going to the even one. */
export function roundToEven(value: number): number {
  const rounded = Math.round(value);
  return rounded - value === 0.5 && rounded % 2 !== 0 ? rounded - 1 : rounded;
}

/** The nearest whole number, with halves going away from zero. */
export function roundAwayFromZero(value: number): number {
  return value < 0 ? -Math.round(-value) : Math.round(value);
}

/** The result of an operation, unless it became infinite from finite operands. */
export function withoutOverflow(result: number, a: number, b = 0, type: DataType = DOUBLE): number {
  if (Math.abs(result) === Infinity && Number.isFinite(a) && Number.isFinite(b)) throw outOfRange(type);
  return result;
}

/** The result of a product, quotient or power, unless it became infinite or zero from operands that are neither. */
export function withinRange(result: number, a: number, b = 1, type: DataType = DOUBLE): number {
  if (result === 0 && a !== 0 && b !== 0 && Number.isFinite(a) && Number.isFinite(b)) throw outOfRange(type);
  return withoutOverflow(result, a, b, type);
}

export function toReal(value: number): number {
  return withinRange(Math.fround(value), value, 1, REAL);
}
