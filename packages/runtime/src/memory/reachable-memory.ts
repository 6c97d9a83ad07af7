import { PlanisphereError } from '@planisphere/cascades';
import { HEAP_BYTES, MAX_WASM_PAGES, WASM_PAGE_BYTES } from '../simd/heap-layout.js';

export const MAX_REACHABLE_BYTES = MAX_WASM_PAGES * WASM_PAGE_BYTES;
/** JavaScript kernels index a heap with 32-bit integers. */
const MAX_HEAP_END = 2 ** 31;

/** Enough to start a collection at once. */
const MAX_BALLAST_BYTES = 2 ** 28;

/** Untouched buffers, each of which lives as long as its memory. */
const ballast = new WeakMap<WebAssembly.Memory, ArrayBuffer>();

/** A thread's working memory. The system gives it pages only as they are touched. */
export interface SharedHeap {
  readonly memory: WebAssembly.Memory;
  readonly start: number;
}

function memoryOfOneHeap(): SharedHeap {
  const initial = HEAP_BYTES / WASM_PAGE_BYTES;
  try {
    return { memory: new WebAssembly.Memory({ initial, maximum: MAX_WASM_PAGES, shared: true }), start: 0 };
  } catch (cause) {
    throw new PlanisphereError(
      'OUT_OF_MEMORY',
      'Out of memory: a database needs 10 GB of address space, which a limit such as `ulimit -v` may forbid',
      { cause },
    );
  }
}

/** The WebAssembly memory of one database. It holds the threads' heaps and the first 4 GB of slabs. */
export class ReachableMemory {
  readonly callerHeap: SharedHeap = memoryOfOneHeap();
  readonly memory: WebAssembly.Memory = this.callerHeap.memory;
  private readonly vacantHeaps: SharedHeap[] = [];

  /** Gives where the new bytes start, unless they would end past `limit`. */
  grow(bytes: number, limit: number): number | undefined {
    if (this.memory.buffer.byteLength + bytes > limit) return undefined;
    return this.memory.grow(Math.ceil(bytes / WASM_PAGE_BYTES)) * WASM_PAGE_BYTES;
  }

  /** When there is no room left, the heap is in a memory of its own, from which no slab can be reached. */
  takeHeap(): SharedHeap {
    const vacant = this.vacantHeaps.pop();
    if (vacant) return vacant;
    const start = this.grow(HEAP_BYTES, MAX_HEAP_END);
    return start === undefined ? memoryOfOneHeap() : { memory: this.memory, start };
  }

  returnHeap(heap: SharedHeap): void {
    this.vacantHeaps.push(heap);
  }

  /** Only a full collection frees shared memory, and V8 does not count it toward one. A plain buffer, it does. */
  abandon(slabBytes: number): void {
    ballast.set(this.memory, new ArrayBuffer(Math.min(slabBytes, MAX_BALLAST_BYTES)));
  }
}
