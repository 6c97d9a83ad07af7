import { workerData } from 'node:worker_threads';
import type { SharedHeap } from '../memory/reachable-memory.js';
import { BITMAPS, HEAP_BYTES, SCRATCH, STAGING, VECTORS, WASM_PAGE_BYTES } from './heap-layout.js';

/*
 * Each thread's working memory. A worker's is a stretch of the WebAssembly memory that holds its database's slabs, so
 * its kernels read them where they lie. The caller's thread serves many databases, and has a memory of its own.
 * The views never change, so V8 treats them as constants. The system gives them pages only as they are touched.
 */

export const MAX_BATCH_ROWS = 8192;

function ownHeap(): SharedHeap {
  const pages = HEAP_BYTES / WASM_PAGE_BYTES;
  return { memory: new WebAssembly.Memory({ initial: pages, maximum: pages, shared: true }), start: 0 };
}

export const { memory: heapMemory, start: HEAP_AT }: SharedHeap = workerData?.planisphereHeap ?? ownHeap();
export const BYTES = Buffer.from(heapMemory.buffer, 0, HEAP_AT + HEAP_BYTES);
export const I32 = new Int32Array(heapMemory.buffer, 0, BYTES.length / 4);
export const F64 = new Float64Array(heapMemory.buffer, 0, BYTES.length / 8);

export const SCRATCH_AT = HEAP_AT + SCRATCH;
export const STAGING_AT = HEAP_AT + STAGING;
export const VECTORS_AT = HEAP_AT + VECTORS;
export const BITMAPS_AT = HEAP_AT + BITMAPS;

/** Of a bitmap with a spare bit after its last, in whole words of 8 bytes. */
export function bitmapBytes(size: number): number {
  return 8 * (Math.floor(size / 64) + 1);
}
