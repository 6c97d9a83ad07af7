import { PlanisphereError } from '../errors.js';
import { sliceCharacters } from './characters.js';
import { canCast, isExactType, isFloatType, isIntegerType, sameType, scaleOf, wholeDigitsOf } from './coercion.js';
import type { DataType, TextType } from './data-type.js';
import { decimalToDouble, shiftDecimal } from './decimal.js';
import { outOfRange, onlyDeclared } from './failures.js';
import { roundToEven, toReal } from './float.js';
import { formatterFor } from './format.js';
import { integerRange, rangeCheck, wholeToInteger } from './integer.js';
import { makeInterval } from './interval.js';
import { parseDecimal, reliableDigitsOf } from './number-text.js';
import { parseValue } from './parse.js';
import { dateOfTimestamp, timeOfTimestamp, timestampAt } from './timestamp.js';
import { typeName } from './type-name.js';
import type { Integer, Interval, Operation, Value } from './value.js';

const unchanged = (value: Value): Value => value;

function toText(from: DataType, { length }: TextType): Operation {
  const format: Operation<string> = from.kind === 'boolean' ? String : formatterFor(from);
  return length === undefined ? format : (value) => sliceCharacters(format(value), 0, length);
}

function toExact(from: DataType, to: DataType): Operation {
  const check = rangeCheck(to);
  if (!isFloatType(from)) {
    const digits = scaleOf(to) - scaleOf(from);
    return from.kind === 'boolean' ? Number : (value: Integer) => check(shiftDecimal(value, digits));
  }
  const digits = reliableDigitsOf(from);
  return (value: number) => {
    if (!Number.isFinite(value)) throw outOfRange(to);
    return to.kind === 'decimal'
      ? parseDecimal(value.toPrecision(digits), to)
      : check(wholeToInteger(roundToEven(value)));
  };
}

function toFloat(from: DataType, to: DataType): Operation {
  const toDouble = decimalToDouble(scaleOf(from));
  return to.kind === 'real' ? (value: Integer) => toReal(toDouble(value)) : toDouble;
}

function conversion(from: DataType, to: DataType): Operation {
  if (from.kind === 'opaque' || to.kind === 'opaque') {
    return () => {
      throw onlyDeclared(`type ${typeName(from.kind === 'opaque' ? from : to)}`);
    };
  }
  if (to.kind === 'text') return toText(from, to);
  if (from.kind === 'text' || from.kind === 'unknown') return (text: string) => parseValue(text, to);
  switch (to.kind) {
    case 'boolean':
      return (value: Integer) => value !== 0;
    case 'smallint':
    case 'integer':
    case 'bigint':
    case 'decimal':
      return toExact(from, to);
    case 'real':
    case 'double':
      return toFloat(from, to);
    case 'date':
      return dateOfTimestamp;
    case 'time':
      return from.kind === 'interval' ? ({ micros }: Interval) => timeOfTimestamp(micros) : timeOfTimestamp;
    case 'timestamp':
    case 'timestamptz':
      return from.kind === 'date' ? (date: number) => timestampAt(date, 0) : unchanged;
    case 'interval':
      return (time: number) => makeInterval(0, 0, time);
    case 'bytea':
    case 'unknown':
      return unchanged;
  }
}

/** The function that an explicit CAST applies to each value. NULL stays NULL, and text is cut to the type's length. */
export function implementCast(from: DataType, to: DataType): (value: Value) => Value {
  if (sameType(from, to)) return unchanged;
  if (!canCast(from, to, 'explicit')) throw cannotCast(from, to);
  const convert = conversion(from, to);
  return (value) => (value === null ? null : convert(value));
}

export function cannotCast(from: DataType, to: DataType): PlanisphereError {
  return new PlanisphereError('TYPE_MISMATCH', `cannot cast ${typeName(from)} to ${typeName(to)}`);
}

function exactCastMayFail(from: DataType, to: DataType): boolean {
  if (isIntegerType(from) && isIntegerType(to)) return integerRange(from)[1] > integerRange(to)[1];
  // Rounding can carry into one more digit, and an integer type holds only some numbers of its longest length.
  const needed = wholeDigitsOf(from) + Number(scaleOf(to) < scaleOf(from));
  return needed > wholeDigitsOf(to) - Number(isIntegerType(to));
}

/** Whether some value of the first type does not convert. */
export function castMayFail(from: DataType, to: DataType): boolean {
  if (to.kind === 'text' || sameType(from, to)) return false;
  if (from.kind === 'text' || from.kind === 'unknown') return true;
  if (isExactType(to)) return isExactType(from) ? exactCastMayFail(from, to) : isFloatType(from);
  return (from.kind === 'double' && to.kind === 'real') || (from.kind === 'date' && to.kind !== 'date');
}
