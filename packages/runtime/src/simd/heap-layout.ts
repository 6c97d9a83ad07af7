/* The parts of a thread's heap, by their offsets in it. */

const MEGABYTE = 2 ** 20;
export const WASM_PAGE_BYTES = 65_536;
export const MAX_WASM_PAGES = 65_536;

/** For each byte of a mask, the positions of its set bits: 8 Int32 each. */
export const POSITIONS = 0;
/** 64 bytes in which a kernel works, or leaves a result. */
export const SCRATCH = POSITIONS + 256 * 8 * 4;
/** Where values and text that a kernel cannot reach are copied. */
export const STAGING = SCRATCH + 64;
export const STAGING_BYTES = 256 * 1024;
export const VECTORS = STAGING + STAGING_BYTES + 64;
/** From here to the end, a task keeps its kernels' frames, and copies of the bitmaps that it cannot reach. */
export const RESERVES = 32 * MEGABYTE;
export const RESERVE_BYTES = 40 * MEGABYTE;
export const HEAP_BYTES = RESERVES + RESERVE_BYTES;
