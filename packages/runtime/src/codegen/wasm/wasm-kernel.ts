import { instantiate, STAGING_AT } from '../../simd/heap.js';
import { RARE_FUNCTIONS } from '../kernel-library.js';
import { emptySlot, fillSlot, type Slot, SLOT_BYTES, type Surroundings } from './frame.js';
import type { Translation } from './translate.js';

/** A translated kernel on this thread. V8 shares its machine code with the other threads that translate it. */
export class WasmKernel {
  private readonly entry: (count: number, frame: number) => number;
  private readonly slots: readonly Slot[];
  private bound: Surroundings['bound'] = [];

  constructor({ bytes, slots }: Translation) {
    const escape = (callee: number, count: number, ...given: number[]): unknown => {
      const run = callee < 0 ? RARE_FUNCTIONS[-1 - callee][1] : this.bound[callee];
      return typeof run === 'function' ? run(...given.slice(0, count)) : undefined;
    };
    this.entry = instantiate(new WebAssembly.Module(bytes), { escape }).run as WasmKernel['entry'];
    this.slots = slots;
  }

  /** Gives -1, having done nothing, if something that it reads is of another kind than before, or out of its reach. */
  run(count: number, surroundings: Surroundings): number {
    const { slots } = this;
    for (let slot = 0; slot < slots.length; slot++)
      if (!fillSlot(slots[slot], surroundings, STAGING_AT + SLOT_BYTES * slot)) return -1;
    this.bound = surroundings.bound;
    const result = this.entry(count, STAGING_AT);
    for (let slot = 0; slot < slots.length; slot++)
      emptySlot(slots[slot], surroundings, STAGING_AT + SLOT_BYTES * slot);
    return result;
  }
}
