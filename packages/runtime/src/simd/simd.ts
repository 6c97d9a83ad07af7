import { HEAP_AT, I32, instantiate, perHeap } from './heap.js';
import { POSITIONS } from './heap-layout.js';
import { assembleKernels } from './kernels/assemble.js';

type Widen = (source: number, target: number, count: number) => void;
type Gather = (source: number, index: number, target: number, count: number) => void;
type Between = (mask: number, count: number, values: number, low: number, high: number) => void;
type Compare = (mask: number, count: number, left: number, right: number) => void;
type Members = (mask: number, count: number, values: number, bitmap: number, min: number, size: number) => void;
type Combine = (mask: number, count: number, other: number) => void;
type Spread = (values: number, target: number, count: number, shift: number) => void;
type Extremes = (values: number, count: number) => void;

/** The kernels that exist for each size of element, by the log2 of its bytes. */
interface SizedKernels {
  readonly widen: readonly Widen[];
  readonly gather: readonly Gather[];
  readonly between: readonly Between[];
  readonly less: readonly Compare[];
  readonly equal: readonly Compare[];
  readonly members: readonly Members[];
}

/** A kernel may overrun `count` by under 64 rows. */
export interface SimdKernels extends SizedKernels {
  readonly listClearBits: (bitmap: number, skip: number, target: number, count: number) => void;
  readonly fillMask: (mask: number, count: number) => void;
  readonly copyMask: Combine;
  readonly subtractMask: Combine;
  readonly countMask: (mask: number, count: number) => number;
  readonly select: (mask: number, count: number, target: number) => number;
  readonly spreadInt32: Spread;
  readonly spreadFloat64: Spread;
  readonly extremesInt32: Extremes;
  readonly extremesFloat64: Extremes;
  readonly searchRows: (
    text: number,
    starts: number,
    ends: number,
    matches: number,
    count: number,
    terms: number,
  ) => void;
}

const SIZED: readonly (keyof SizedKernels)[] = ['widen', 'gather', 'between', 'less', 'equal', 'members'];

let module: WebAssembly.Module | undefined;

export function simdModule(): WebAssembly.Module {
  return (module ??= new WebAssembly.Module(assembleKernels()));
}

/** Takes another thread's module, and with it the machine code that V8 has made. */
export function adoptSimdModule(shared: WebAssembly.Module): void {
  module ??= shared;
}

export const simd: () => SimdKernels = perHeap(kernelsOfHeap);

function kernelsOfHeap(): SimdKernels {
  for (let byte = 0; byte < 256; byte++) {
    let next = (HEAP_AT + POSITIONS) / 4 + 8 * byte;
    for (let bit = 0; bit < 8; bit++) if (byte & (1 << bit)) I32[next++] = bit;
  }
  const exports = instantiate(simdModule());
  const sized = SIZED.map((name) => [name, [8, 16, 32, 64].map((bits) => exports[`${name}${bits}`])]);
  return { ...exports, ...Object.fromEntries(sized) };
}
