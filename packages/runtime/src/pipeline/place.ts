import { type Address, offsetOf, slabAt } from '../memory/slabs.js';

/** What is stored for each row. `triple` is every third Float64, `clearBit` a bitmap's inverse, and `row` its number. */
export const ELEMENTS = ['int8', 'int16', 'int32', 'float64', 'triple', 'clearBit', 'row', 'zero'] as const;
/** What is then made of it: itself, itself plus `base`, its entry in `table` plus `base`, or the gap to the next entry. */
export const TRANSFORMS = ['none', 'offset', 'lookup', 'gap'] as const;

export type Element = (typeof ELEMENTS)[number];
export type Transform = (typeof TRANSFORMS)[number];

/** Where one lane of one segment lies, and how to read it. */
export interface Place {
  readonly element: Element;
  readonly address?: Address;
  readonly transform?: Transform;
  /** Of Int32. */
  readonly table?: Address;
  readonly base?: number;
}

export const ZEROS: Place = { element: 'zero' };
export const PLACE_FIELDS = 5;

/** A typed array passes between threads much faster than objects do. */
export function packPlaces(places: readonly Place[]): Float64Array {
  const packed = new Float64Array(PLACE_FIELDS * places.length);
  places.forEach(({ element, transform = 'none', address = 0, table = 0, base = 0 }, segment) => {
    const at = PLACE_FIELDS * segment;
    packed[at] = ELEMENTS.indexOf(element);
    packed[at + 1] = TRANSFORMS.indexOf(transform);
    packed[at + 2] = address;
    packed[at + 3] = table;
    packed[at + 4] = base;
  });
  return packed;
}

/** One value of a place that holds plain numbers. */
export function numberAt({ element, address = 0 }: Place, row: number): number {
  const slab = slabAt(address);
  const offset = offsetOf(address);
  if (element === 'int8') return slab.int8[offset + row];
  if (element === 'int16') return slab.int16[(offset >> 1) + row];
  return element === 'int32' ? slab.int32[(offset >> 2) + row] : slab.float64[(offset >> 3) + row];
}
