import { type DataType, MAX_DECIMAL_PRECISION } from './data-type.js';
import { outOfRange } from './failures.js';
import type { Integer } from './value.js';

const MAX_SAFE = Number.MAX_SAFE_INTEGER;
const MAX_SAFE_BIGINT = BigInt(MAX_SAFE);

/** The one spelling of an exact integer: a number when that is safe. */
export function toInteger(value: bigint): Integer {
  return value >= -MAX_SAFE_BIGINT && value <= MAX_SAFE_BIGINT ? Number(value) : value;
}

/** The Integer equal to a finite double without a fraction. */
export function wholeToInteger(value: number): Integer {
  return Math.abs(value) <= MAX_SAFE ? value + 0 : BigInt(value);
}

/** The exact sum. */
export function addIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === 'number' && typeof b === 'number') {
    const sum = a + b;
    if (Math.abs(sum) <= MAX_SAFE) return sum;
  }
  return toInteger(BigInt(a) + BigInt(b));
}

/** The exact difference. */
export function subtractIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === 'number' && typeof b === 'number') {
    const difference = a - b;
    if (Math.abs(difference) <= MAX_SAFE) return difference;
  }
  return toInteger(BigInt(a) - BigInt(b));
}

/** The exact product. */
export function multiplyIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === 'number' && typeof b === 'number') {
    const product = a * b;
    // Adding zero turns -0 into 0.
    if (Math.abs(product) <= MAX_SAFE) return product + 0;
  }
  return toInteger(BigInt(a) * BigInt(b));
}

/** The quotient, cut toward zero. The divisor is not zero. */
export function divideIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === 'number' && typeof b === 'number') return Math.trunc(a / b) + 0;
  return toInteger(BigInt(a) / BigInt(b));
}

/** The remainder, with the sign of the dividend. The divisor is not zero. */
export function remainderOfIntegers(a: Integer, b: Integer): Integer {
  if (typeof a === 'number' && typeof b === 'number') return a - Math.trunc(a / b) * b + 0;
  return toInteger(BigInt(a) % BigInt(b));
}

export function negateInteger(value: Integer): Integer {
  return typeof value === 'number' ? 0 - value : -value;
}

export function absoluteInteger(value: Integer): Integer {
  return value < 0 ? negateInteger(value) : value;
}

/** The quotient by a positive divisor, with halves rounded away from zero. */
export function divideRounding(value: Integer, divisor: Integer): Integer {
  const quotient = divideIntegers(value, divisor);
  const twiceRemainder = multiplyIntegers(absoluteInteger(remainderOfIntegers(value, divisor)), 2);
  return twiceRemainder < divisor ? quotient : addIntegers(quotient, value < 0 ? -1 : 1);
}

/** The quotient by a positive divisor, rounded down. */
export function divideFlooring(value: Integer, divisor: Integer): Integer {
  const quotient = divideIntegers(value, divisor);
  return remainderOfIntegers(value, divisor) < 0 ? subtractIntegers(quotient, 1) : quotient;
}

const powersOfTen: Integer[] = [];

/** Ten to a power that is not negative. */
export function powerOfTen(exponent: number): Integer {
  return (powersOfTen[exponent] ??= toInteger(10n ** BigInt(exponent)));
}

type Range = readonly [Integer, Integer];

const SMALLINT_RANGE: Range = [-32768, 32767];
const INTEGER_RANGE: Range = [-2147483648, 2147483647];
const BIGINT_RANGE: Range = [-(2n ** 63n), 2n ** 63n - 1n];
const DECIMAL_RANGES = Array.from({ length: MAX_DECIMAL_PRECISION + 1 }, (_, precision): Range => {
  const largest = subtractIntegers(powerOfTen(precision), 1);
  return [negateInteger(largest), largest];
});

/** The least and greatest value of a type that is held as an integer; unscaled for a DECIMAL. */
export function integerRange(type: DataType): Range {
  if (type.kind === 'decimal') return DECIMAL_RANGES[type.precision];
  if (type.kind === 'smallint') return SMALLINT_RANGE;
  return type.kind === 'integer' || type.kind === 'date' ? INTEGER_RANGE : BIGINT_RANGE;
}

/** A function that returns its argument, or fails if that does not fit the exact type. */
export function rangeCheck(type: DataType): (value: Integer) => Integer {
  const [least, greatest] = integerRange(type);
  // Comparing a number with a bigint is slow, and every number fits a range whose ends are bigints.
  const [leastNumber, greatestNumber] = [Number(least), Number(greatest)];
  return (value) => {
    const fits =
      typeof value === 'number' ? value >= leastNumber && value <= greatestNumber : value >= least && value <= greatest;
    if (!fits) throw outOfRange(type);
    return value;
  };
}
