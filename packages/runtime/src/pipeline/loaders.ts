import { compileFunction } from '../codegen/kernel-cache.js';
import { type Address, offsetOf, type Slab, slabAt } from '../memory/slabs.js';
import { perHeap, STAGING_AT } from '../simd/heap.js';
import { byteOfAddress, isReachable, reach } from '../simd/reach.js';
import { simd } from '../simd/simd.js';
import type { LaneType } from '../values/form.js';
import { type Element, ELEMENTS, PLACE_FIELDS, type Transform, TRANSFORMS } from './place.js';

/** Fills the vector that starts at element `target`, for the rows from `start` on, or those listed at `index`. */
export type Loader = (
  count: number,
  source: ArrayLike<number>,
  first: number,
  start: number,
  index: number,
  target: number,
  table?: Int32Array,
  firstEntry?: number,
  base?: number,
) => void;

const plain = (row: string): string => `source[(first + ${row}) | 0]`;
const entry = (position: string): string => `table[(firstEntry + ${position}) | 0]`;

const READS: Record<Element, (row: string) => string> = {
  int8: plain,
  int16: plain,
  int32: plain,
  float64: plain,
  triple: (row) => plain(`Math.imul(3, ${row})`),
  clearBit: (row) => `(~${plain(`(${row} >> 3)`)} >> (${row} & 7)) & 1`,
  row: (row) => row,
  zero: () => '0',
};

const TRANSFORMED: Record<Transform, (value: string) => string> = {
  none: (value) => value,
  offset: (value) => `base + ${value}`,
  lookup: (value) => `base + ${entry(value)}`,
  gap: (value) => `${entry(`${value} + 1`)} - ${entry(value)}`,
};

/** Log2 of the bytes in each of ELEMENTS. */
const ELEMENT_SHIFTS = [0, 1, 2, 3, 3, 0, 0, 0];
const [FLOAT64, CLEAR_BIT] = [ELEMENTS.indexOf('float64'), ELEMENTS.indexOf('clearBit')];
const LOOKUP = TRANSFORMS.indexOf('lookup');
/** Below this, a loop is done before a bulk copy has started. */
export const MIN_BULK_ROWS = 64;
/** Streaming in this many bytes costs less than waiting for one scattered value. */
const MAX_BULK_BYTES_A_ROW = 32;

function loaderSource(element: Element, transform: Transform, lane: LaneType, indexed: boolean): string {
  const move = (i: string): string => {
    const position = indexed ? `I32[(index + ${i}) | 0]` : i;
    const row = element === 'row' ? `(start + ${position})` : `((start + ${position}) | 0)`;
    return `${lane === 'int32' ? 'I32' : 'F64'}[(target + ${i}) | 0] = ${TRANSFORMED[transform](`(${READS[element](row)})`)};`;
  };
  return `function load(count, source, first, start, index, target, table, firstEntry, base) {
    let i = 0;
    for (; i < count - 3; i += 4) { ${['i', 'i + 1', 'i + 2', 'i + 3'].map(move).join(' ')} }
    for (; i < count; i++) ${move('i')}
  }`;
}

const loaders = perHeap((): (Loader | undefined)[] => []);

/** Each combination is its own function, so that V8 sees one kind of array in it. */
function loaderAt(element: number, transform: number, lane: LaneType, indexed: boolean): Loader {
  const key = 4 * (TRANSFORMS.length * element + transform) + (lane === 'int32' ? 0 : 2) + (indexed ? 1 : 0);
  return (loaders()[key] ??= compileFunction<Loader>(
    loaderSource(ELEMENTS[element], TRANSFORMS[transform], lane, indexed),
  ));
}

function arrayOf(slab: Slab, shift: number): ArrayLike<number> {
  if (shift < 2) return shift === 0 ? slab.int8 : slab.int16;
  return shift === 2 ? slab.int32 : slab.float64;
}

/** The source's current batch. */
export interface SourceBatch {
  readonly segment: number;
  readonly start: number;
  readonly sourceRows: number;
}

/** Log2 of the bytes of a segment's elements if a lane takes them as they are, and otherwise -1. */
export function plainShift(places: Float64Array, segment: number, lane: LaneType): number {
  const element = places[PLACE_FIELDS * segment] | 0;
  const fits = lane === 'int32' ? element < FLOAT64 : element === FLOAT64;
  return fits && places[PLACE_FIELDS * segment + 1] === 0 ? element : -1;
}

/** Whether kernels can read the values in place, or so many are wanted that copying all is quicker than picking them. */
function suitsSimd(address: Address, count: number, bytes: number): boolean {
  return isReachable(address) || (count >= MIN_BULK_ROWS && count * MAX_BULK_BYTES_A_ROW >= bytes);
}

/** Loads the usual kinds of lane by SIMD, and gives false for the rest. */
function loadBySimd(
  places: Float64Array,
  { segment, start, sourceRows }: SourceBatch,
  count: number,
  index: number,
  targetByte: number,
  lane: LaneType,
): boolean {
  const at = PLACE_FIELDS * segment;
  const element = places[at] | 0;
  const address = places[at + 2];
  if (element === CLEAR_BIT && index < 0 && suitsSimd(address, count, 0)) {
    simd().listClearBits(reach(address + (start >> 3), (count >> 3) + 2, STAGING_AT), start & 7, targetByte, count);
    return true;
  }
  const table = places[at + 3];
  const translates = places[at + 1] === LOOKUP && element < FLOAT64 && lane === 'int32' && isReachable(table);
  const shift = translates ? element : plainShift(places, segment, lane);
  if (shift < 0 || !suitsSimd(address, count, sourceRows << shift)) return false;
  const { widen, gather } = simd();
  const source = reach(address + start * (1 << shift), sourceRows << shift, STAGING_AT);
  if (index < 0) widen[shift](source, targetByte, count);
  else gather[shift](source, 4 * index, targetByte, count);
  if (translates) gather[2](byteOfAddress(table), targetByte, targetByte, count);
  return true;
}

/** Loads one lane of the batch. `index` is -1 to take all its rows. */
export function loadLane(
  places: Float64Array,
  batch: SourceBatch,
  count: number,
  index: number,
  target: number,
  lane: LaneType,
): void {
  if (loadBySimd(places, batch, count, index, target << (lane === 'int32' ? 2 : 3), lane)) return;
  const at = PLACE_FIELDS * batch.segment;
  const element = places[at] | 0;
  const shift = ELEMENT_SHIFTS[element];
  const table = places[at + 3];
  loaderAt(element, places[at + 1] | 0, lane, index >= 0)(
    count,
    arrayOf(slabAt(places[at + 2]), shift),
    offsetOf(places[at + 2]) >> shift,
    batch.start,
    index,
    target,
    slabAt(table).int32,
    offsetOf(table) >> 2,
    places[at + 4],
  );
}

/** A function that copies the listed elements of a stored lane to the vector at element `target`. */
export function fetcher(address: Address, lane: LaneType, index: number, target: number): (count: number) => void {
  const shift = lane === 'int32' ? 2 : 3;
  if (isReachable(address)) return gatherer(byteOfAddress(address), lane, index, target);
  const [load, source] = [loaderAt(ELEMENTS.indexOf(lane), 0, lane, true), slabAt(address)[lane]];
  return (count) => load(count, source, offsetOf(address) >> shift, 0, index, target);
}

/** The same, for elements that kernels can reach at a byte. */
export function gatherer(source: number, lane: LaneType, index: number, target: number): (count: number) => void {
  const shift = lane === 'int32' ? 2 : 3;
  const gather = simd().gather[shift];
  return (count) => gather(source, 4 * index, target << shift, count);
}
