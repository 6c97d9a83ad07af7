import { HEAP_BYTES, MAX_WASM_PAGES, WASM_PAGE_BYTES } from '../simd/heap-layout.js';

/** JavaScript kernels index a heap with 32-bit integers. */
const MAX_HEAP_END = 2 ** 31;

/** A thread's working memory. */
export interface SharedHeap {
  readonly memory: WebAssembly.Memory;
  readonly start: number;
}

/** The WebAssembly memory of one database. It holds the workers' heaps and the first 4 GB of slabs. */
export class ReachableMemory {
  private readonly memory = new WebAssembly.Memory({ initial: 0, maximum: MAX_WASM_PAGES, shared: true });
  private readonly vacantHeaps: SharedHeap[] = [];

  get buffer(): ArrayBufferLike {
    return this.memory.buffer;
  }

  /** Gives where the new bytes start, unless they would end past `limit`. */
  grow(bytes: number, limit = MAX_WASM_PAGES * WASM_PAGE_BYTES): number | undefined {
    if (this.buffer.byteLength + bytes > limit) return undefined;
    return this.memory.grow(Math.ceil(bytes / WASM_PAGE_BYTES)) * WASM_PAGE_BYTES;
  }

  takeHeap(): SharedHeap | undefined {
    if (this.vacantHeaps.length > 0) return this.vacantHeaps.pop();
    const start = this.grow(HEAP_BYTES, MAX_HEAP_END);
    return start === undefined ? undefined : { memory: this.memory, start };
  }

  returnHeap(heap: SharedHeap): void {
    this.vacantHeaps.push(heap);
  }
}
