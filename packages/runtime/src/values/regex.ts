import { END_OF_TEXT, MATCHED } from '@planisphere/cascades';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import { UNUSUAL } from './text-transforms.js';

/** 1 or 0 by a regular expression's table, or UNUSUAL if a byte that is not ASCII comes before the answer. */
export function matchTable(table: Int32Array, address: Address, length: number): number {
  const { bytes } = slabAt(address);
  const end = offsetOf(address) + length;
  let row = 0;
  for (let at = offsetOf(address); at < end; at++) {
    const byte = bytes[at];
    if (byte >= 0x80) return UNUSUAL;
    row = table[row + byte];
    if (row < 0) return +(row === MATCHED);
  }
  return table[row + END_OF_TEXT];
}
