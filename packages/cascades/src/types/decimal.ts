import { divideRounding, multiplyIntegers, powerOfTen } from './integer.js';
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
