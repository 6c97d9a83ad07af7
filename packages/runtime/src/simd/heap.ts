/*
 * Each thread's private working memory: a WebAssembly memory that never grows, so that V8 can treat the views below
 * as constants in every kernel. The operating system gives it pages only as they are touched.
 */

const WASM_PAGE_BYTES = 65_536;
const HEAP_BYTES = 128 * 2 ** 20;
export const MAX_BATCH_ROWS = 2048;

export const heapMemory = new WebAssembly.Memory({
  initial: HEAP_BYTES / WASM_PAGE_BYTES,
  maximum: HEAP_BYTES / WASM_PAGE_BYTES,
});
export const BYTES = Buffer.from(heapMemory.buffer);
export const I32 = new Int32Array(heapMemory.buffer);
export const F64 = new Float64Array(heapMemory.buffer);

/** For each byte of a mask, the positions of its set bits: 8 Int32 each. */
export const POSITIONS_AT = 0;
/** Two SIMD values, for kernels that give a least and a greatest. */
export const EXTREMES_AT = POSITIONS_AT + 256 * 8 * 4;
/** Where narrow values and text are copied for a SIMD kernel to read. */
export const STAGING_AT = EXTREMES_AT + 64;
export const STAGING_BYTES = 256 * 1024;
export const VECTORS_AT = STAGING_AT + STAGING_BYTES + 64;
/** From here to the end, a task keeps its copies of join filters' bitmaps. */
export const BITMAPS_AT = HEAP_BYTES / 2;
export const BITMAP_BYTES = HEAP_BYTES - BITMAPS_AT;

/** Of a bitmap with a spare bit after its last, in whole words of 8 bytes. */
export function bitmapBytes(size: number): number {
  return 8 * (Math.floor(size / 64) + 1);
}
