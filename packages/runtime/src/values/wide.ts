import { type Integer, toInteger } from '@planisphere/cascades';

const DIGIT_BITS = 48n;
const DIGIT = 1n << DIGIT_BITS;

/** An integer of up to 149 bits, from three doubles: `low + middle * 2^48 + high * 2^96`. */
export function readWide(low: number, middle: number, high: number): Integer {
  if (middle === 0 && high === 0) return low;
  return toInteger(BigInt(low) + ((BigInt(middle) + (BigInt(high) << DIGIT_BITS)) << DIGIT_BITS));
}

/** Writes three doubles from `at`. A safe integer is itself and two zeros, so that equal values have equal parts. */
export function writeWide(parts: Float64Array, at: number, value: Integer): void {
  if (typeof value === 'number') {
    parts[at] = value;
    parts[at + 1] = parts[at + 2] = 0;
    return;
  }
  const upper = value / DIGIT;
  parts[at] = Number(value % DIGIT);
  parts[at + 1] = Number(upper % DIGIT);
  parts[at + 2] = Number(upper / DIGIT);
}
