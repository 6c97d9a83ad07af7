import { perHeap } from '../simd/heap.js';
import { kernelLibrary } from './kernel-library.js';
import { type Surroundings, type Translation, WasmKernel } from './wasm/wasm-kernel.js';

/** A loop over one batch. `state` belongs to the stage that calls it. */
type KernelFunction = (count: number, bound: Surroundings['bound'], state: object) => number;

const MAX_CACHED_CHARACTERS = 2 * 2 ** 20;
const MAX_TRANSLATED_CHARACTERS = 2 ** 15;

/** Makes a new function from source. The library's names are constants in it. */
export function compileFunction<Compiled>(source: string): Compiled {
  const library = kernelLibrary();
  const names = [...new Set(source.match(/\w+/g))].filter((word) => Object.hasOwn(library, word)).join(', ');
  return new Function('library', `'use strict'; const { ${names} } = library; return (${source});`)(library);
}

let translate: ((source: string, surroundings: Surroundings) => Translation | undefined) | undefined;

/** Until then all kernels stay JavaScript. A process that sees few rows need not load the parser. */
export async function loadTranslator(): Promise<void> {
  translate ??= (await import('./wasm/translate.js')).translate;
}

/**
 * A kernel starts as JavaScript. One that works on numbers alone goes on as WebAssembly once it has seen some rows:
 * that is fast at once, where JavaScript is fast only after each thread has profiled and optimized it.
 */
export class CachedKernel {
  translated: WasmKernel | undefined;
  private compiled: KernelFunction | undefined;
  private mayTranslate: boolean;
  private rows = 0;

  constructor(private readonly source: string) {
    this.mayTranslate = source.length <= MAX_TRANSLATED_CHARACTERS;
  }

  get script(): KernelFunction {
    return (this.compiled ??= compileFunction<KernelFunction>(this.source));
  }

  /** Counts a batch, and gives whether to translate the kernel before it. */
  isDue(count: number, scriptedRows: number): boolean {
    return this.mayTranslate && (this.rows += count) > scriptedRows;
  }

  translate(surroundings: Surroundings): void {
    if (!translate) return;
    const translation = translate(this.source, surroundings);
    this.translated = translation && new WasmKernel(translation);
    this.mayTranslate = false;
  }
}

class KernelCache {
  /** Least recently used first. */
  private readonly kernels = new Map<string, CachedKernel>();
  private characters = 0;

  get(source: string): CachedKernel {
    const known = this.kernels.get(source);
    if (known) this.kernels.delete(source);
    else this.characters += source.length;
    const kernel = known ?? new CachedKernel(source);
    this.kernels.set(source, kernel);
    if (this.characters > MAX_CACHED_CHARACTERS) this.evictHalf();
    return kernel;
  }

  private evictHalf(): void {
    for (const source of this.kernels.keys()) {
      if (this.characters <= MAX_CACHED_CHARACTERS / 2) return;
      this.kernels.delete(source);
      this.characters -= source.length;
    }
  }
}

const cache = perHeap(() => new KernelCache());

/** Sources hold no literal, name or address, so queries share them, and a new query mostly runs compiled code. */
export function kernelFor(source: string): CachedKernel {
  return cache().get(source);
}
