import type { Vector } from '../pipeline/program.js';
import { I32 } from './heap.js';
import { simd } from './simd.js';

/** A test of vectors that SIMD kernels can make. `spare` holds the mask of each part but the first. */
export type MaskTest =
  | { readonly kind: 'between'; readonly values: Vector; readonly low: number; readonly high: number }
  | { readonly kind: 'less' | 'equal'; readonly left: Vector; readonly right: Vector }
  | { readonly kind: 'not'; readonly test: MaskTest }
  | { readonly kind: 'all' | 'any'; readonly parts: readonly MaskTest[]; readonly spare: Vector };

type MaskWriter = (count: number) => void;

/** Binds a test to the heap. The writer leaves one bit for each row at byte `mask`. */
function maskWriter(test: MaskTest, mask: number, byteOf: (vector: Vector) => number): MaskWriter {
  const kernels = simd();
  const first = mask >> 2;
  switch (test.kind) {
    case 'between': {
      const between = test.values.type === 'int32' ? kernels.betweenInt32 : kernels.betweenFloat64;
      const values = byteOf(test.values);
      return (count) => between(values, mask, count, test.low, test.high);
    }
    case 'less':
    case 'equal': {
      const compare = kernels[`${test.kind}${test.left.type === 'int32' ? 'Int32' : 'Float64'}`];
      const [left, right] = [byteOf(test.left), byteOf(test.right)];
      return (count) => compare(left, right, mask, count);
    }
    case 'not': {
      const write = maskWriter(test.test, mask, byteOf);
      return (count) => {
        write(count);
        for (let word = first; word <= first + (count >> 5); word++) I32[word] = ~I32[word];
      };
    }
    case 'all':
    case 'any': {
      const spare = byteOf(test.spare);
      const writers = test.parts.map((part, index) => maskWriter(part, index === 0 ? mask : spare, byteOf));
      const merge = test.kind === 'all' ? intersect : unite;
      return (count) => {
        writers[0](count);
        for (let part = 1; part < writers.length; part++) {
          writers[part](count);
          merge(first, spare >> 2, (count + 31) >> 5);
        }
      };
    }
  }
}

function intersect(target: number, other: number, words: number): void {
  for (let word = 0; word < words; word++) I32[target + word] &= I32[other + word];
}

function unite(target: number, other: number, words: number): void {
  for (let word = 0; word < words; word++) I32[target + word] |= I32[other + word];
}

/** A function that lists the rows that pass the test in `selection`, and gives their number. */
export function maskSelector(
  test: MaskTest,
  mask: Vector,
  selection: Vector,
  byteOf: (vector: Vector) => number,
): (count: number) => number {
  const [maskByte, selectionByte] = [byteOf(mask), byteOf(selection)];
  const write = maskWriter(test, maskByte, byteOf);
  const { select } = simd();
  return (count) => {
    write(count);
    I32[(maskByte >> 2) + (count >> 5)] &= (1 << (count & 31)) - 1;
    return select(maskByte, selectionByte, count);
  };
}
