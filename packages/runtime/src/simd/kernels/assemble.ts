import { compile } from 'watr';
import { MAX_WASM_PAGES } from '../heap-layout.js';
import { maskKernels } from './masks.js';
import { moveKernels } from './moves.js';
import { numberKernels } from './numbers.js';
import { textKernels } from './text.js';

/** The module of all SIMD kernels. The build replaces this function by its result. */
export function assembleKernels(): Uint8Array<ArrayBuffer> {
  const source = `(module
    (import "thread" "memory" (memory 1 ${MAX_WASM_PAGES} shared))
    (import "thread" "heap" (global $heap i32))
    ${[...moveKernels(), ...maskKernels(), ...numberKernels(), ...textKernels()].join('\n')})`;
  return new Uint8Array(compile(source));
}
