import type { SharedHeap } from '../memory/reachable-memory.js';
import { RESERVES, HEAP_BYTES, SCRATCH, STAGING, VECTORS } from './heap-layout.js';

/*
 * The working memory of the pipelines that run on this thread: a stretch of the WebAssembly memory that holds their
 * database's slabs. A worker has one for life. The caller's thread has one in each database, and changes between them.
 */

export const MAX_BATCH_ROWS = 8192;

const NO_BYTES = new ArrayBuffer(0);
const belongings = new WeakMap<SharedHeap, unknown[]>();
let current: SharedHeap | undefined;
let owned: unknown[] = [];
let kindsOwned = 0;

export let BYTES: Buffer, I32: Int32Array, F64: Float64Array;
/** Where a function leaves the three lanes of a wide integer for a kernel. */
export let PARTS: Float64Array;
export let HEAP_AT: number, SCRATCH_AT: number, STAGING_AT: number, VECTORS_AT: number, RESERVES_AT: number;

export function useHeap(heap: SharedHeap | undefined): void {
  if (heap === current) return;
  current = heap;
  owned = (heap && belongings.get(heap)) ?? [];
  if (heap) belongings.set(heap, owned);
  HEAP_AT = heap?.start ?? 0;
  [SCRATCH_AT, STAGING_AT, VECTORS_AT, RESERVES_AT] = [SCRATCH, STAGING, VECTORS, RESERVES].map(
    (offset) => HEAP_AT + offset,
  );
  const [buffer, end] = heap ? [heap.memory.buffer, HEAP_AT + HEAP_BYTES] : [NO_BYTES, 0];
  BYTES = Buffer.from(buffer, 0, end);
  I32 = new Int32Array(buffer, 0, end / 4);
  F64 = new Float64Array(buffer, 0, end / 8);
  PARTS = F64.subarray(SCRATCH_AT / 8, SCRATCH_AT / 8 + 3);
}

/** Makes an instance of a module that works in the current heap. */
export function instantiate(module: WebAssembly.Module, imports: WebAssembly.ModuleImports = {}): WebAssembly.Exports {
  const thread = current ? { ...imports, memory: current.memory, heap: HEAP_AT } : imports;
  return new WebAssembly.Instance(module, { thread }).exports;
}

/** A function that gives the current heap's own instance of something, such as code that is bound to its views. */
export function perHeap<Owned>(create: () => Owned): () => Owned {
  const kind = kindsOwned++;
  return () => (owned[kind] ??= create()) as Owned;
}

/** Of a bitmap with a spare bit after its last, in whole words of 8 bytes. */
export function bitmapBytes(size: number): number {
  return 8 * (Math.floor(size / 64) + 1);
}
