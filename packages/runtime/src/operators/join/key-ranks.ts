import type { KernelBuilder } from '../../codegen/kernel-builder.js';
import { type Address, int32At } from '../../memory/slabs.js';
import { countBits } from '../../values/bits.js';

/**
 * Numbers the keys that are present among many possible ones, without a hash and in their order. For each 32 places
 * it has two Int32: a bit for each that is taken, and how many earlier ones are.
 */
export interface KeyRanks {
  readonly address: Address;
  readonly length: number;
}

export function rankedLength(places: number): number {
  return 2 * Math.ceil(places / 32);
}

function wordOf(kernel: KernelBuilder, { address, length }: KeyRanks, place: string): (offset: number) => string {
  const [ranks, word] = [
    kernel.array('ranks', 'int32', address, length),
    kernel.constant('word', `(${place} >> 5) << 1`),
  ];
  return (offset) => `${ranks}[(${word} + ${offset}) | 0]`;
}

export function markPlace(kernel: KernelBuilder, ranks: KeyRanks, place: string, valid: string): void {
  kernel.line(`${wordOf(kernel, ranks, place)(0)} |= ${valid} << ${place};`);
}

/** Fills in the counts once all keys are marked, and gives the number of keys. */
export function countKeys({ address, length }: KeyRanks): number {
  const ranks = int32At(address, length);
  let keys = 0;
  for (let word = 0; word < length; word += 2) {
    ranks[word + 1] = keys;
    keys += countBits(ranks[word]);
  }
  return keys;
}

/** The number of keys before a place, and a test that is 1 if the place has one. */
export function rankOf(kernel: KernelBuilder, ranks: KeyRanks, place: string): { slot: string; valid: string } {
  const word = wordOf(kernel, ranks, place);
  const bits = kernel.constant('bits', word(0));
  return { slot: `(${word(1)} + countBits(${bits} & ~(-1 << ${place}))) | 0`, valid: `((${bits} >> ${place}) & 1)` };
}
