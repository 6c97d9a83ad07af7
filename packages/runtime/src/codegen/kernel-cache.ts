import { KERNEL_LIBRARY } from './kernel-library.js';

/** A loop over one batch. `state` belongs to the stage that calls it. */
export type KernelFunction = (count: number, bound: readonly unknown[], state: unknown) => number;

const MAX_CACHED_CHARACTERS = 4 * 2 ** 20;
const LIBRARY_NAMES = Object.keys(KERNEL_LIBRARY).join(', ');

/** Least recently used first. */
const cache = new Map<string, KernelFunction>();
let cachedCharacters = 0;

/** Makes a new function from source. The library's names are constants in it. */
export function compileFunction<Compiled>(source: string): Compiled {
  const factory = new Function('library', `'use strict'; const { ${LIBRARY_NAMES} } = library; return (${source});`);
  return factory(KERNEL_LIBRARY);
}

/**
 * One function for each source, on each thread. Sources hold no literal, name or address, so queries share them,
 * and a new query mostly runs code that V8 has already optimized.
 */
export function kernelFor(source: string): KernelFunction {
  const known = cache.get(source);
  if (known) cache.delete(source);
  else cachedCharacters += source.length;
  const kernel = known ?? compileFunction<KernelFunction>(source);
  cache.set(source, kernel);
  if (cachedCharacters > MAX_CACHED_CHARACTERS) evictHalf();
  return kernel;
}

function evictHalf(): void {
  for (const source of cache.keys()) {
    if (cachedCharacters <= MAX_CACHED_CHARACTERS / 2) return;
    cache.delete(source);
    cachedCharacters -= source.length;
  }
}
