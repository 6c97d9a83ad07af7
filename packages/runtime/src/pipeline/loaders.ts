import { compileFunction } from '../codegen/kernel-cache.js';
import { copyBytes, offsetOf, type Slab, slabAt } from '../memory/slabs.js';
import { BYTES, STAGING_AT } from '../simd/heap.js';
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

const loaders: (Loader | undefined)[] = [];

/** Each combination is its own function, so that V8 sees one kind of array in it. */
function loaderAt(element: number, transform: number, lane: LaneType, indexed: boolean): Loader {
  const key = 4 * (TRANSFORMS.length * element + transform) + (lane === 'int32' ? 0 : 2) + (indexed ? 1 : 0);
  return (loaders[key] ??= compileFunction<Loader>(
    loaderSource(ELEMENTS[element], TRANSFORMS[transform], lane, indexed),
  ));
}

/** Copies listed elements from an array of the lane's own type. */
export function gatherer(lane: LaneType): Loader {
  return loaderAt(ELEMENTS.indexOf(lane), 0, lane, true);
}

function arrayOf(slab: Slab, shift: number): ArrayLike<number> {
  if (shift < 2) return shift === 0 ? slab.int8 : slab.int16;
  return shift === 2 ? slab.int32 : slab.float64;
}

/** Copies plain numbers to the heap in bulk, and there widens them, or picks those that `index` lists, by SIMD. */
function copyIn(bytes: Uint8Array, shift: number, count: number, index: number, target: number): void {
  const targetByte = shift === 3 ? 8 * target : 4 * target;
  if (index < 0 && shift >= 2) return copyBytes(bytes, BYTES, targetByte);
  copyBytes(bytes, BYTES, STAGING_AT);
  const kernels = simd();
  if (index < 0) return (shift === 0 ? kernels.widen8 : kernels.widen16)(STAGING_AT, targetByte, count);
  const gather =
    shift < 2 ? (shift === 0 ? kernels.gather8 : kernels.gather16) : shift === 2 ? kernels.gather32 : kernels.gather64;
  gather(STAGING_AT, 4 * index, targetByte, count);
}

/** The source's current batch. */
export interface SourceBatch {
  readonly segment: number;
  readonly start: number;
  readonly sourceRows: number;
}

/** Loads one lane of the batch. `index` is -1 to take all its rows. */
export function loadLane(
  places: Float64Array,
  { segment, start, sourceRows }: SourceBatch,
  count: number,
  index: number,
  target: number,
  lane: LaneType,
): void {
  const at = PLACE_FIELDS * segment;
  const element = places[at] | 0;
  const transform = places[at + 1] | 0;
  const slab = slabAt(places[at + 2]);
  const offset = offsetOf(places[at + 2]);
  const shift = ELEMENT_SHIFTS[element];
  const isPlain = transform === 0 && (lane === 'int32' ? element <= 2 : element === 3);
  if (isPlain && count >= MIN_BULK_ROWS && count * MAX_BULK_BYTES_A_ROW >= sourceRows << shift) {
    return copyIn(
      new Uint8Array(slab.data.buffer, offset + (start << shift), sourceRows << shift),
      shift,
      count,
      index,
      target,
    );
  }
  const table = places[at + 3];
  const load = loaderAt(element, transform, lane, index >= 0);
  load(
    count,
    arrayOf(slab, shift),
    offset >> shift,
    start,
    index,
    target,
    slabAt(table).int32,
    offsetOf(table) >> 2,
    places[at + 4],
  );
}
