import { compile } from 'watr';
import { heapMemory, I32, POSITIONS_AT } from './heap.js';
import { simdSource } from './simd-source.js';

type Widen = (source: number, target: number, count: number) => void;
type Gather = (source: number, index: number, target: number, count: number) => void;
type Between = (values: number, mask: number, count: number, low: number, high: number) => void;
type Compare = (left: number, right: number, mask: number, count: number) => void;
type Spread = (values: number, target: number, count: number, shift: number) => void;
type Extremes = (values: number, count: number) => void;

export type SimdKernels = {
  readonly widen8: Widen;
  readonly widen16: Widen;
  readonly gather8: Gather;
  readonly gather16: Gather;
  readonly gather32: Gather;
  readonly gather64: Gather;
  readonly members: (
    values: number,
    bitmap: number,
    min: number,
    size: number,
    target: number,
    count: number,
  ) => number;
  readonly betweenInt32: Between;
  readonly betweenFloat64: Between;
  readonly lessInt32: Compare;
  readonly lessFloat64: Compare;
  readonly equalInt32: Compare;
  readonly equalFloat64: Compare;
  readonly spreadInt32: Spread;
  readonly spreadFloat64: Spread;
  readonly extremesInt32: Extremes;
  readonly extremesFloat64: Extremes;
  readonly select: (mask: number, target: number, count: number) => number;
  readonly find: (at: number, last: number, term: number, length: number) => number;
};

let module: WebAssembly.Module | undefined;
let kernels: SimdKernels | undefined;

/** Assembled on first use, since a short-lived process may never need it. */
export function simdModule(): WebAssembly.Module {
  return (module ??= new WebAssembly.Module(new Uint8Array(compile(simdSource()))));
}

/** Takes another thread's module, and with it the machine code that V8 has made. */
export function adoptSimdModule(shared: WebAssembly.Module): void {
  module ??= shared;
}

export function simd(): SimdKernels {
  return (kernels ??= instantiate());
}

function instantiate(): SimdKernels {
  for (let byte = 0; byte < 256; byte++) {
    let next = POSITIONS_AT / 4 + 8 * byte;
    for (let bit = 0; bit < 8; bit++) if (byte & (1 << bit)) I32[next++] = bit;
  }
  return new WebAssembly.Instance(simdModule(), { thread: { heap: heapMemory } }).exports as SimdKernels;
}
