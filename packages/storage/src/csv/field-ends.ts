import { compile } from 'watr';
import { Ascii } from '../text/ascii.js';

const BLOCK_BYTES = 2 ** 15;
const STEP_BYTES = 64;
const FOUND_AT = BLOCK_BYTES + STEP_BYTES;
const PAGE_BYTES = 2 ** 16;

/** Follows the last position that was found. No window is so long. */
export const NO_MORE = 2 ** 30 - 1;

const times = (count: number, item: (index: number) => string): string =>
  Array.from({ length: count }, (_, index) => item(index)).join('\n');

/** Sets a bit of `$mask` for each of 16 bytes that ends a field. */
const markSixteen = (part: number): string => `
  (local.set $bytes (v128.load offset=${16 * part} (local.get $at)))
  (local.set $mask (i64.or (local.get $mask) (i64.shl (i64.extend_i32_u (i8x16.bitmask (v128.or
    (i8x16.eq (local.get $bytes) (local.get $delimiters))
    (v128.or (i8x16.eq (local.get $bytes) (local.get $feeds)) (i8x16.eq (local.get $bytes) (local.get $returns))))))
    (i64.const ${16 * part}))))`;

/** Stores the position of the lowest bit. Past the last bit it stores junk, which costs less than a branch. */
const storeLowest = (index: number): string => `
  (i32.store offset=${4 * index} (local.get $next) (i32.add (local.get $base) (i32.wrap_i64 (i64.ctz (local.get $mask)))))
  (local.set $mask (i64.and (local.get $mask) (i64.sub (local.get $mask) (i64.const 1))))`;

const source = (): string => `(module
  (memory (export "memory") ${Math.ceil((5 * FOUND_AT + STEP_BYTES) / PAGE_BYTES)})
  (func (export "find") (param $length i32) (param $delimiter i32) (param $base i32) (result i32)
    (local $at i32) (local $found i32) (local $next i32) (local $mask i64)
    (local $bytes v128) (local $delimiters v128) (local $feeds v128) (local $returns v128)
    (local.set $delimiters (i8x16.splat (local.get $delimiter)))
    (local.set $feeds (i8x16.splat (i32.const ${Ascii.LineFeed})))
    (local.set $returns (i8x16.splat (i32.const ${Ascii.Return})))
    (local.set $found (i32.const ${FOUND_AT}))
    (loop $steps
      ${times(STEP_BYTES / 16, markSixteen)}
      (local.set $next (local.get $found))
      (local.set $found (i32.add (local.get $found) (i32.shl (i32.wrap_i64 (i64.popcnt (local.get $mask))) (i32.const 2))))
      (loop $bits
        ${times(8, storeLowest)}
        (local.set $next (i32.add (local.get $next) (i32.const 32)))
        (br_if $bits (i64.ne (local.get $mask) (i64.const 0))))
      (local.set $base (i32.add (local.get $base) (i32.const ${STEP_BYTES})))
      (local.set $at (i32.add (local.get $at) (i32.const ${STEP_BYTES})))
      (br_if $steps (i32.lt_u (local.get $at) (local.get $length))))
    (local.get $found)))`;

type Kernel = {
  readonly memory: WebAssembly.Memory;
  readonly find: (length: number, delimiter: number, base: number) => number;
};

let kernel: Kernel | undefined;

/**
 * The positions of the next delimiters and line breaks from `from` on, quoted or not, and then `NO_MORE`. There is at
 * least one, since the bytes end in a line feed.
 */
export function findFieldEnds(bytes: Uint8Array, from: number, delimiter: number): Int32Array {
  kernel ??= new WebAssembly.Instance(new WebAssembly.Module(new Uint8Array(compile(source())))).exports as Kernel;
  const { buffer } = kernel.memory;
  for (let start = from; ; start += BLOCK_BYTES) {
    const block = bytes.subarray(start, start + BLOCK_BYTES);
    new Uint8Array(buffer).fill(Ascii.LineFeed, block.length, block.length + STEP_BYTES).set(block);
    const count = (kernel.find(block.length, delimiter, start) - FOUND_AT) / 4;
    if (count === 0) continue;
    const found = new Int32Array(buffer, FOUND_AT, count + 1).slice();
    found[count] = NO_MORE;
    return found;
  }
}
