import type { TextEncoding } from '../cells/cell.js';
import type { Dictionary } from '../values/dictionary.js';
import type { Allocator } from './arena.js';
import { Pages } from './pages.js';
import { type Address, copyBytes, offsetOf, slabAt } from './slabs.js';

const FIRST_PAGE_BYTES = 1024;

/** Copies a query's lookup tables and dictionaries to shared memory, each once. */
export class Uploads {
  private readonly pages: Pages;
  private readonly arrays = new WeakMap<ArrayBufferView, Address>();
  private readonly dictionaries = new WeakMap<Dictionary, TextEncoding>();

  constructor(allocator: Allocator) {
    this.pages = new Pages(allocator, FIRST_PAGE_BYTES);
  }

  array(values: ArrayBufferView): Address {
    let address = this.arrays.get(values);
    if (address === undefined) {
      address = this.pages.allocate(values.byteLength);
      copyBytes(
        new Uint8Array(values.buffer, values.byteOffset, values.byteLength),
        slabAt(address).bytes,
        offsetOf(address),
      );
      this.arrays.set(values, address);
    }
    return address;
  }

  dictionary(dictionary: Dictionary): TextEncoding {
    const stored = dictionary.stored ?? this.dictionaries.get(dictionary) ?? this.write(dictionary);
    this.dictionaries.set(dictionary, stored);
    return stored;
  }

  private write({ utf8 }: Dictionary): TextEncoding {
    return { kind: 'text', offsets: this.array(utf8.offsets), bytes: this.array(utf8.bytes) };
  }
}
