import { type Address, bytesAt, copyBytes, offsetOf, reachableBuffers, slabAt } from '../memory/slabs.js';
import { BYTES, PARTS } from './heap.js';

export function isReachable(address: Address): boolean {
  return slabAt(address).isReachable;
}

/** Its `byteOffset` is then where kernels find it. */
export function isReachableArray(array: Int32Array | Float64Array): boolean {
  return array === PARTS || reachableBuffers.has(array.buffer);
}

/** Where kernels find a reachable address. Past 2 GB it is negative, and they read it as unsigned. */
export function byteOfAddress(address: Address): number {
  return (slabAt(address).start + offsetOf(address)) | 0;
}

/** Where kernels find some bytes: where they lie, or else at `spare` in the heap, to which this copies them. */
export function reach(address: Address, bytes: number, spare: number): number {
  if (isReachable(address)) return byteOfAddress(address);
  copyBytes(bytesAt(address, bytes), BYTES, spare);
  return spare;
}
