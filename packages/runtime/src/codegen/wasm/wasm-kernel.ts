import { F64, I32, instantiate } from '../../simd/heap.js';
import { isReachableArray } from '../../simd/reach.js';
import { RARE_FUNCTIONS } from '../kernel-library.js';

/** What a kernel is called with, and the names that it shares with all others. */
export interface Surroundings {
  readonly bound: Readonly<Record<number, unknown>>;
  readonly state: object;
  readonly library: object;
}

/** What passes through the frame: a number as a double and as an Int32, or an array's first byte and length. */
export interface Slot {
  readonly owner: keyof Surroundings;
  readonly key: string | number;
  readonly kind: 'int' | 'double' | 'int32s' | 'doubles';
  isAssigned: boolean;
}

export const SLOT_BYTES = 16;

export interface Translation {
  readonly bytes: Uint8Array<ArrayBuffer>;
  readonly slots: readonly Slot[];
}

/** Gives false if the value is not of the kind that the kernel was translated for, or is out of its reach. */
function fillSlot(kind: Slot['kind'], value: unknown, at: number): boolean {
  if (typeof value === 'number') {
    F64[at >> 3] = value;
    I32[(at >> 2) + 2] = value;
    return kind === 'double' || (kind === 'int' && (value | 0) === value);
  }
  if (kind === 'int' || kind === 'double' || !(value instanceof (kind === 'int32s' ? Int32Array : Float64Array)))
    return false;
  I32[(at >> 2) + 2] = value.byteOffset;
  I32[(at >> 2) + 3] = value.length;
  return value.length === 0 || isReachableArray(value);
}

/** A translated kernel on this thread. V8 shares its machine code with the other threads that translate it. */
export class WasmKernel {
  readonly entry: (count: number, frame: number) => number;
  readonly slots: readonly Slot[];
  /** Of the call that is running. */
  bound: Surroundings['bound'] = [];

  constructor({ bytes, slots }: Translation) {
    const escape = (callee: number, count: number, ...given: number[]): unknown => {
      const run = callee < 0 ? RARE_FUNCTIONS[-1 - callee][1] : this.bound[callee];
      return typeof run === 'function' ? run(...given.slice(0, count)) : undefined;
    };
    this.entry = instantiate(new WebAssembly.Module(bytes), { escape }).run as WasmKernel['entry'];
    this.slots = slots;
  }
}

/** One use of a translated kernel, with a frame in the heap that holds its bound values between calls. */
export class WasmCall {
  private readonly fields: { readonly slot: Slot; readonly at: number; array: unknown }[] = [];
  private readonly bound: Surroundings['bound'];
  private fits = true;

  constructor(
    private readonly kernel: WasmKernel,
    surroundings: Surroundings,
    private readonly frame: number,
  ) {
    this.bound = surroundings.bound;
    kernel.slots.forEach((slot, position) => {
      const at = frame + SLOT_BYTES * position;
      if (slot.owner === 'state') this.fields.push({ slot, at, array: null });
      else this.fits &&= fillSlot(slot.kind, Reflect.get(surroundings[slot.owner], slot.key), at);
    });
  }

  /** Gives -1, having done nothing, if the kernel cannot take what it is given. */
  run(count: number, state: object): number {
    if (!this.fits) return -1;
    for (const field of this.fields) {
      const value: unknown = Reflect.get(state, field.slot.key);
      if (value === field.array) continue;
      this.fits = fillSlot(field.slot.kind, value, field.at);
      if (!this.fits) return -1;
      if (typeof value === 'object') field.array = value;
    }
    this.kernel.bound = this.bound;
    const result = this.kernel.entry(count, this.frame);
    for (const { slot, at } of this.fields)
      if (slot.isAssigned) Reflect.set(state, slot.key, slot.kind === 'int' ? I32[(at >> 2) + 2] : F64[at >> 3]);
    return result;
  }
}
