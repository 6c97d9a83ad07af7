import type { Address } from '../memory/slabs.js';
import { LaneReader, type TestedLane } from '../pipeline/lane-reader.js';
import type { Vector } from '../pipeline/program.js';
import type { Task } from '../pipeline/task.js';
import { bitmapBytes } from './heap.js';
import { simd } from './simd.js';

/** The values `min` and up whose bits are set among the first `size` of a bitmap. */
export interface Members {
  readonly kind: 'members';
  readonly values: TestedLane;
  readonly bitmap: Address;
  readonly min: number;
  readonly size: number;
}

/** A test that SIMD kernels make, of the rows that the tests before it left. `count` passes them all, and counts them. */
export type MaskTest =
  | { readonly kind: 'between'; readonly values: TestedLane; readonly low: number; readonly high: number }
  | { readonly kind: 'less' | 'equal'; readonly left: TestedLane; readonly right: TestedLane }
  | Members
  | { readonly kind: 'count'; readonly counter: number }
  | { readonly kind: 'not'; readonly test: MaskTest; readonly spare: Vector }
  | { readonly kind: 'all'; readonly parts: readonly MaskTest[] };

/** Clears the bits of the rows that fail a test, in the mask at a byte of the heap. */
type Refiner = (mask: number, count: number) => void;

function betweenRefiner(values: LaneReader, low: number, high: number): Refiner {
  const { between, subtractMask } = simd();
  return (mask, count) => {
    if (values.isZero && low <= 0 && high >= 0) return;
    values.locate(count);
    if (values.shift === 3) return between[3](mask, count, values.at, low, high);
    // A cell may hold the column in elements too narrow for the bounds.
    const limit = 2 ** ((8 << values.shift) - 1);
    if (low >= limit || high < -limit) return subtractMask(mask, count, mask);
    between[values.shift](mask, count, values.at, Math.max(low, -limit), Math.min(high, limit - 1));
  };
}

function compareRefiner(kind: 'less' | 'equal', left: LaneReader, right: LaneReader): Refiner {
  const compare = simd()[kind];
  return (mask, count) => {
    left.locate(count);
    right.locate(count);
    if (left.shift !== right.shift) {
      left.widen(count);
      right.widen(count);
    }
    compare[left.shift](mask, count, left.at, right.at);
  };
}

function membersRefiner(values: LaneReader, bitmap: number, min: number, size: number): Refiner {
  const { members } = simd();
  return (mask, count) => {
    values.locate(count);
    members[values.shift](mask, count, values.at, bitmap, min, size);
  };
}

function refiner(test: MaskTest, task: Task): Refiner {
  const { copyMask, subtractMask, countMask } = simd();
  switch (test.kind) {
    case 'between':
      return betweenRefiner(new LaneReader(test.values, task), test.low, test.high);
    case 'less':
    case 'equal':
      return compareRefiner(test.kind, new LaneReader(test.left, task), new LaneReader(test.right, task));
    case 'members': {
      const bitmap = task.holdBitmap(test.bitmap, bitmapBytes(test.size));
      return membersRefiner(new LaneReader(test.values, task), bitmap, test.min, test.size);
    }
    case 'count': {
      const { counter } = test;
      return (mask, count) => void (task.counts[counter] += countMask(mask, count));
    }
    case 'not': {
      const [refine, spare] = [refiner(test.test, task), task.byteOf(test.spare)];
      return (mask, count) => {
        copyMask(spare, count, mask);
        refine(spare, count);
        subtractMask(mask, count, spare);
      };
    }
    case 'all': {
      const parts = test.parts.map((part) => refiner(part, task));
      return (mask, count) => {
        for (const refine of parts) refine(mask, count);
      };
    }
  }
}

/** A function that lists the rows that pass the test in `selection`, and gives their number. */
export function maskSelector(test: MaskTest, mask: Vector, selection: Vector, task: Task): (count: number) => number {
  const [maskByte, selectionByte] = [task.byteOf(mask), task.byteOf(selection)];
  const refine = refiner(test, task);
  const { fillMask, select } = simd();
  return (count) => {
    fillMask(maskByte, count);
    refine(maskByte, count);
    return select(maskByte, count, selectionByte);
  };
}
