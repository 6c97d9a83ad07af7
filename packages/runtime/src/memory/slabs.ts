/** A place in shared memory that means the same on every thread: a slab's id times 2^32, plus a byte offset. */
export type Address = number;

export const SLAB_SPAN = 2 ** 32;

/** A stretch of a shared buffer, as threads pass it. */
export interface SharedSlab {
  readonly id: number;
  readonly buffer: ArrayBufferLike;
  readonly start: number;
  readonly length: number;
  /** Whether the buffer is the database's WebAssembly memory. */
  readonly isInWasm: boolean;
}

/** This thread's views of a slab. */
export interface Slab {
  readonly buffer: ArrayBufferLike;
  readonly start: number;
  /** Whether this thread's SIMD kernels can read it. */
  readonly isReachable: boolean;
  readonly bytes: Buffer;
  readonly data: DataView;
  readonly int8: Int8Array;
  readonly int16: Int16Array;
  readonly int32: Int32Array;
  readonly float64: Float64Array;
}

function viewsOf(buffer: ArrayBufferLike, start: number, length: number, isReachable: boolean): Slab {
  return {
    buffer,
    start,
    isReachable,
    bytes: Buffer.from(buffer, start, length),
    data: new DataView(buffer, start, length),
    int8: new Int8Array(buffer, start, length),
    int16: new Int16Array(buffer, start, length / 2),
    int32: new Int32Array(buffer, start, length / 4),
    float64: new Float64Array(buffer, start, length / 8),
  };
}

const VACANT = viewsOf(new ArrayBuffer(0), 0, 0, false);

/** By id. Slab 0 stays empty, so that address 0, which a NULL text holds, can be read as no bytes. */
export const slabs: Slab[] = [VACANT];

export const reachableBuffers = new WeakSet<ArrayBufferLike>();

export function vacantSlabId(): number {
  const id = slabs.indexOf(VACANT, 1);
  return id < 0 ? slabs.length : id;
}

export function attachSlab({ id, buffer, start, length }: SharedSlab, isReachable: boolean): void {
  if (isReachable) reachableBuffers.add(buffer);
  while (slabs.length < id) slabs.push(VACANT);
  slabs[id] = viewsOf(buffer, start, length, isReachable);
}

export function detachSlab(id: number): void {
  slabs[id] = VACANT;
}

export function slabAt(address: Address): Slab {
  return slabs[(address / SLAB_SPAN) | 0];
}

export function offsetOf(address: Address): number {
  return address | 0;
}

export function bytesAt(address: Address, length: number): Uint8Array {
  const { buffer, start } = slabAt(address);
  return new Uint8Array(buffer, start + offsetOf(address), length);
}

export function int32At(address: Address, length: number): Int32Array {
  const { buffer, start } = slabAt(address);
  return new Int32Array(buffer, start + offsetOf(address), length);
}

export function float64At(address: Address, length: number): Float64Array {
  const { buffer, start } = slabAt(address);
  return new Float64Array(buffer, start + offsetOf(address), length);
}

const ZEROS = new Uint8Array(4096);

/** Filling with a pattern reaches memcpy, where V8 would fill shared memory one element at a time. */
export function clear(address: Address, bytes: number): void {
  slabAt(address).bytes.fill(ZEROS, offsetOf(address), offsetOf(address) + bytes);
}

/**
 * Copies bytes into a buffer. `fill` is the one call that reaches memcpy: V8's `set` copies shared memory a word at a
 * time, and a byte at a time unless both sides are aligned alike.
 */
export function copyBytes(source: Uint8Array, target: Buffer, at: number): void {
  if (source.length > 0) target.fill(source, at, at + source.length);
}

export function copy(from: Address, to: Address, bytes: number): void {
  copyBytes(bytesAt(from, bytes), slabAt(to).bytes, offsetOf(to));
}
