import { PlanisphereError } from '@planisphere/cascades';
import { MAX_REACHABLE_BYTES, ReachableMemory } from './reachable-memory.js';
import { type Address, attachSlab, detachSlab, type SharedSlab, SLAB_SPAN, vacantSlabId } from './slabs.js';

const MEGABYTE = 2 ** 20;
const FIRST_SLAB_BYTES = 8 * MEGABYTE;
const USUAL_SLAB_BYTES = 256 * MEGABYTE;
/** Offsets within a slab are 32-bit integers. */
const MAX_BLOCK_BYTES = 2 ** 31 - MEGABYTE;
/** A cache line, so that two threads never write to one. */
const ALIGNMENT = 64;
/** Lets a SIMD kernel read past the end of a slab's last block. */
const SLAB_PADDING = 1024;

interface Extent {
  start: Address;
  bytes: number;
}

/** Keeps blocks that can be made again. */
export interface BlockCache {
  readonly evictableBytes: number;
  /** Releases at least so many bytes, or all that it can. */
  evict(bytes: number): void;
}

export const megabytes = (bytes: number): string => `${Math.ceil(bytes / MEGABYTE)} MB`;

export function isOutOfMemory(error: unknown): error is PlanisphereError {
  return error instanceof PlanisphereError && error.code === 'OUT_OF_MEMORY';
}

/** What an allocation of so many bytes takes. */
export function blockBytesOf(wanted: number): number {
  return Math.max(1, Math.ceil(wanted / ALIGNMENT)) * ALIGNMENT;
}

export function outOfMemory(
  needed: number,
  used: number,
  { limit, limitName }: { limit: number; limitName: string },
): PlanisphereError {
  return new PlanisphereError(
    'OUT_OF_MEMORY',
    `Out of memory: ${megabytes(needed)} more is needed, and ${megabytes(used)} of ${limitName} of ${megabytes(limit)} is in use`,
  );
}

/**
 * Owns all of a database's shared memory, on the main thread. V8 frees a SharedArrayBuffer only when every thread
 * that saw it has collected, which may be never, so slabs are kept and their blocks are reused.
 */
export class MemoryPool {
  readonly slabs: SharedSlab[] = [];
  private wasm: ReachableMemory | undefined;
  /** Are asked to release their blocks before an allocation fails. */
  readonly caches = new Set<BlockCache>();
  private readonly blocks = new Map<Address, number>();
  /** In address order, so that neighbours merge and the same warm pages are used again. */
  private readonly free: Extent[] = [];
  private reservedBytes = 0;
  private nextSlabBytes = FIRST_SLAB_BYTES;
  private blockBytes = 0;

  constructor(
    public limit: number,
    private readonly reachableBytes = MAX_REACHABLE_BYTES,
  ) {}

  get usedBytes(): number {
    return this.blockBytes + this.reservedBytes;
  }

  /** What could be allocated now, once the caches had given way. */
  get availableBytes(): number {
    let bytes = this.limit - this.usedBytes;
    for (const { evictableBytes } of this.caches) bytes += evictableBytes;
    return bytes;
  }

  get reachable(): ReachableMemory {
    return (this.wasm ??= new ReachableMemory());
  }

  /** The block is not cleared. */
  allocate(wanted: number): Address {
    const bytes = blockBytesOf(wanted);
    this.checkRoom(bytes);
    if (bytes > MAX_BLOCK_BYTES) {
      throw new PlanisphereError(
        'OUT_OF_MEMORY',
        `One column of an intermediate result needs ${megabytes(bytes)}; the most is 2 GB`,
      );
    }
    let index = this.free.findIndex((extent) => extent.bytes >= bytes);
    if (index < 0) index = this.addSlab(bytes);
    const extent = this.free[index];
    const address = extent.start;
    extent.start += bytes;
    extent.bytes -= bytes;
    if (extent.bytes === 0) this.free.splice(index, 1);
    this.blocks.set(address, bytes);
    this.blockBytes += bytes;
    return address;
  }

  /** Gives the size of the block. */
  release(address: Address): number {
    const bytes = this.blocks.get(address);
    if (bytes === undefined) throw new PlanisphereError('INTERNAL', 'A block of memory was released twice');
    this.blocks.delete(address);
    this.blockBytes -= bytes;
    const index = this.insertExtent({ start: address, bytes });
    this.mergeWithNext(index);
    if (index > 0) this.mergeWithNext(index - 1);
    return bytes;
  }

  /** Makes one block several, which start at these aligned addresses. The first is its own. */
  split(starts: readonly Address[]): void {
    const end = starts[0] + (this.blocks.get(starts[0]) ?? 0);
    const sizes = starts.map((start, index) => (starts[index + 1] ?? end) - start);
    if (sizes.some((bytes) => bytes !== blockBytesOf(bytes))) {
      throw new PlanisphereError('INTERNAL', 'A block of memory cannot be split there');
    }
    starts.forEach((start, index) => this.blocks.set(start, sizes[index]));
  }

  /** Counts memory held outside the slabs against the limit, until the returned function is called. */
  reserve(bytes: number): () => void {
    this.checkRoom(bytes);
    this.reservedBytes += bytes;
    return () => void (this.reservedBytes -= bytes);
  }

  close(): void {
    this.wasm?.abandon(this.slabs.reduce((bytes, { length }) => bytes + length, 0));
    for (const { id } of this.slabs.splice(0)) detachSlab(id);
    this.free.length = 0;
    this.wasm = undefined;
  }

  private checkRoom(bytes: number): void {
    if (this.usedBytes + bytes <= this.limit) return;
    for (const cache of this.caches) {
      cache.evict(this.usedBytes + bytes - this.limit);
      if (this.usedBytes + bytes <= this.limit) return;
    }
    throw outOfMemory(bytes, this.usedBytes, { limit: this.limit, limitName: 'the memoryLimit' });
  }

  private addSlab(atLeast: number): number {
    const bytes = Math.max(atLeast, this.nextSlabBytes);
    this.nextSlabBytes = Math.min(USUAL_SLAB_BYTES, 4 * this.nextSlabBytes);
    const length = bytes + SLAB_PADDING;
    const start = this.reachable.grow(length, this.reachableBytes);
    const buffer = start === undefined ? new SharedArrayBuffer(length) : this.reachable.memory.buffer;
    const slab = { id: vacantSlabId(), buffer, start: start ?? 0, length, isInWasm: start !== undefined };
    attachSlab(slab, slab.isInWasm);
    this.slabs.push(slab);
    return this.insertExtent({ start: slab.id * SLAB_SPAN, bytes });
  }

  private insertExtent(extent: Extent): number {
    let [low, high] = [0, this.free.length];
    while (low < high) {
      const middle = (low + high) >> 1;
      if (this.free[middle].start < extent.start) low = middle + 1;
      else high = middle;
    }
    this.free.splice(low, 0, extent);
    return low;
  }

  private mergeWithNext(index: number): void {
    const [extent, next] = [this.free[index], this.free.at(index + 1)];
    if (next?.start !== extent.start + extent.bytes) return;
    extent.bytes += next.bytes;
    this.free.splice(index + 1, 1);
  }
}
