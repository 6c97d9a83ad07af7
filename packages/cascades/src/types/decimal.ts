import { absoluteInteger, divideRounding, multiplyIntegers, powerOfTen } from './integer.js';
import type { Integer } from './value.js';

/** Doubles hold the powers of ten up to this one exactly. */
const MAX_EXACT_POWER = 22;

/** An unscaled value with digits added after the point, or rounded off if `digits` is negative. */
export function shiftDecimal(unscaled: Integer, digits: number): Integer {
  if (digits === 0) return unscaled;
  return digits > 0 ? multiplyIntegers(unscaled, powerOfTen(digits)) : divideRounding(unscaled, powerOfTen(-digits));
}

/** A function from unscaled values to the nearest doubles. */
export function decimalToDouble(scale: number): (unscaled: Integer) => number {
  if (scale === 0) return Number;
  const divisor = Number(powerOfTen(scale));
  const isExact = scale <= MAX_EXACT_POWER;
  return (unscaled) => (isExact && typeof unscaled === 'number' ? unscaled / divisor : Number(`${unscaled}e-${scale}`));
}

export function formatDecimal(unscaled: Integer, scale: number): string {
  if (scale === 0) return String(unscaled);
  const digits = String(unscaled < 0 ? -unscaled : unscaled).padStart(scale + 1, '0');
  return `${unscaled < 0 ? '-' : ''}${digits.slice(0, -scale)}.${digits.slice(-scale)}`;
}

/** Enough bits that the quotient of any two values that decimals can produce has more than a double keeps. */
const QUOTIENT_BITS = 400;

/** The double nearest to an exact quotient. The divisor is not zero. */
export function nearestQuotient(dividend: Integer, divisor: Integer): number {
  if (typeof dividend === 'number' && typeof divisor === 'number') return dividend / divisor + 0;
  const shifted = BigInt(absoluteInteger(dividend)) << BigInt(QUOTIENT_BITS);
  const magnitude = BigInt(absoluteInteger(divisor));
  // A last bit that stands for the remainder keeps an inexact quotient from looking like a tie.
  const quotient = Number((shifted / magnitude) | (shifted % magnitude === 0n ? 0n : 1n)) / 2 ** QUOTIENT_BITS;
  return dividend < 0 === divisor < 0 ? quotient : 0 - quotient;
}
