import { hashPair, hashText } from '@planisphere/cascades';
import type { SampleColumn, TableSample } from './sampler.js';

const GOLDEN_RATIO = 0x9e3779b1;

/** A number for each row that is the same for equal values, and NaN for NULL. */
function keysOf({ read, numbers, nulls }: SampleColumn, rowCount: number): Float64Array {
  const keys = new Float64Array(rowCount);
  if (numbers) keys.set(numbers.subarray(0, rowCount));
  for (let row = 0; row < rowCount; row++) {
    if (nulls?.[row]) keys[row] = NaN;
    else if (!numbers) {
      const value = read(row);
      if (value === null || typeof value === 'number') keys[row] = value ?? NaN;
      else keys[row] = hashText(typeof value === 'object' ? JSON.stringify(value) : String(value));
    }
  }
  return keys;
}

function combineKeys(keys: Float64Array, more: Float64Array): Float64Array {
  return keys.map((key, row) => (Number.isNaN(key + more[row]) ? NaN : hashPair(key, more[row])));
}

/** Numbers the join keys of a sample from 1. Code 0 is for NULL, and for keys that the sample lacks. */
export class KeyIndex {
  /** The code of each row. */
  readonly codes: Int32Array;
  /** One more than the greatest code. */
  size = 1;
  private readonly keyOfCode: Float64Array;
  private readonly slots: Int32Array;
  private readonly translations = new WeakMap<KeyIndex, Int32Array>();

  constructor(sample: TableSample, positions: readonly number[]) {
    const keys = positions.map((position) => keysOf(sample.column(position), sample.rowCount)).reduce(combineKeys);
    this.codes = new Int32Array(keys.length);
    this.keyOfCode = new Float64Array(keys.length + 1);
    this.slots = new Int32Array(2 ** (33 - Math.clz32(keys.length)));
    for (let row = 0; row < keys.length; row++) if (!Number.isNaN(keys[row])) this.codes[row] = this.add(keys[row]);
  }

  /** For each row, the code that its key has in another index. */
  codesIn(other: KeyIndex): Int32Array {
    let translated = this.translations.get(other);
    if (translated) return translated;
    const { codes, keyOfCode, size } = this;
    const byCode = new Int32Array(size);
    for (let code = 1; code < size; code++) byCode[code] = other.slots[other.slotOf(keyOfCode[code])];
    translated = new Int32Array(codes.length);
    for (let row = 0; row < codes.length; row++) translated[row] = byCode[codes[row]];
    this.translations.set(other, translated);
    return translated;
  }

  private add(key: number): number {
    const slot = this.slotOf(key);
    if (this.slots[slot] === 0) this.keyOfCode[(this.slots[slot] = this.size++)] = key;
    return this.slots[slot];
  }

  private slotOf(key: number): number {
    const { slots, keyOfCode } = this;
    const bits = Number.isInteger(key) ? key ^ (key / 2 ** 32) : hashText(String(key));
    let slot = Math.imul(bits, GOLDEN_RATIO) >>> Math.clz32(slots.length - 1);
    while (slots[slot] !== 0 && keyOfCode[slots[slot]] !== key) slot = (slot + 1) & (slots.length - 1);
    return slot;
  }
}

const indexes = new WeakMap<TableSample, Map<string, KeyIndex>>();

/** Built once for each sample and list of columns. */
export function keyIndexOf(sample: TableSample, positions: readonly number[]): KeyIndex {
  const known = indexes.get(sample) ?? new Map<string, KeyIndex>();
  const index = known.get(String(positions)) ?? new KeyIndex(sample, positions);
  indexes.set(sample, known.set(String(positions), index));
  return index;
}
