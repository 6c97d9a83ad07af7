import type { Integer, Interval } from '@planisphere/cascades';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import { intervalDays, intervalMicros } from './interval.js';

/*
 * Each function adds a value to a running 32-bit hash. Values that compare equal hash alike in every form but
 * dictionary codes, which is what lets stored tables and exchanges agree on a row's partition.
 */

export const NULL_WORD = 0x5bd1e995;

export function hashInt32(hash: number, value: number): number {
  const product = Math.imul(hash ^ value, 0x9e3779b1 | 0);
  return product ^ (product >>> 15);
}

export function hashExact(hash: number, value: number): number {
  return hashInt32(hash, (value | 0) ^ Math.imul((value / 2 ** 32) | 0, 0x85ebca6b | 0));
}

export function hashWide(hash: number, value: Integer): number {
  return hashExact(hash, typeof value === 'number' ? value : Number(value % 9007199254740881n));
}

const floatBits = new Float64Array(1);
const floatWords = new Int32Array(floatBits.buffer);

export function hashFloat(hash: number, value: number): number {
  if (value !== value) return hashInt32(hash, -1);
  floatBits[0] = value + 0;
  return hashInt32(hashInt32(hash, floatWords[0]), floatWords[1]);
}

export function hashInterval(hash: number, { months, days, micros }: Interval): number {
  return hashExact(hashExact(hash, intervalDays(months, days, micros)), intervalMicros(micros));
}

export function hashBytes(hash: number, data: DataView, start: number, length: number): number {
  let result = hash ^ Math.imul(length, 0x85ebca6b | 0);
  if (length < 4) {
    for (let at = 0; at < length; at++) result ^= data.getUint8(start + at) << (8 * at);
    return hashInt32(result, 0);
  }
  // The last word may overlap the one before it, which saves a loop over the odd bytes.
  for (let at = 0; at < length - 4; at += 4) result = hashInt32(result, data.getInt32(start + at, true));
  return hashInt32(hashInt32(result, data.getInt32(start + length - 4, true)), 0);
}

export function hashText(hash: number, address: Address, length: number): number {
  return hashBytes(hash, slabAt(address).data, offsetOf(address), length);
}

/** Mixed again, so that the rows of one partition still spread over all of a hash table's slots. */
export function partitionOfHash(hash: number, partitions: number): number {
  return (Math.imul(hash ^ (hash >>> 16), 0xc2b2ae35 | 0) >>> 8) % partitions;
}
