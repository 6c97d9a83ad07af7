import type { Allocator } from '../memory/arena.js';
import { blockBytesOf } from '../memory/memory-pool.js';
import { type Address, offsetOf, slabAt } from '../memory/slabs.js';
import type { Width } from './cell.js';

const ALIGNMENT = 16;

/** Makes a descriptor once the address of its block is known. */
export type Placed<Descriptor> = (block: Address) => Descriptor;

/** Collects arrays, so that one block can hold them all. */
export class BlockLayout {
  private bytes = 0;
  private readonly arrays: { offset: number; width: Width; values: ArrayLike<number> }[] = [];

  /** Gives the array's offset in the block. */
  add(values: ArrayLike<number>, width: Width): number {
    const offset = this.bytes;
    this.arrays.push({ offset, width, values });
    this.bytes += Math.ceil((values.length * width) / ALIGNMENT) * ALIGNMENT;
    return offset;
  }

  /** Starts the next array where the block could be split. */
  startPart(): void {
    if (this.bytes > 0) this.bytes = blockBytesOf(this.bytes);
  }

  write(allocator: Allocator): Address {
    const block = allocator.allocate(this.bytes);
    const slab = slabAt(block);
    for (const { offset, width, values } of this.arrays) {
      const target = width === 1 ? slab.int8 : width === 2 ? slab.int16 : width === 4 ? slab.int32 : slab.float64;
      target.set(values, (offsetOf(block) + offset) / width);
    }
    return block;
  }
}
