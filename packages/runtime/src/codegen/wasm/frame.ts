import { F64, I32 } from '../../simd/heap.js';
import { isReachableArray } from '../../simd/reach.js';
import { type Code, LOCAL_GET, Untranslatable } from './binary.js';
import { DOUBLE, INT, literal, type Value } from './numbers.js';
import { constantOf, elementOf, type Locals, type TypedArray, type Variable } from './variables.js';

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

/** A part of the slot at a byte of the frame. */
function partOf(at: number, part: 'double' | 'int' | 'length'): Variable {
  const frame = { kind: 'array', start: [LOCAL_GET, 1], length: literal(0) } as const;
  if (part === 'double') return elementOf({ ...frame, type: DOUBLE }, literal(at / 8));
  return elementOf({ ...frame, type: INT }, literal(at / 4 + (part === 'int' ? 2 : 3)));
}

function kindOf(owner: keyof Surroundings, value: unknown): Slot['kind'] | undefined {
  if (typeof value === 'number') return owner === 'state' && (value | 0) === value ? 'int' : 'double';
  if (value instanceof Int32Array) return 'int32s';
  return value instanceof Float64Array ? 'doubles' : undefined;
}

/** Writes what a kernel reads to its frame. Gives false if it is not what the kernel was translated for. */
export function fillSlot({ owner, key, kind }: Slot, surroundings: Surroundings, at: number): boolean {
  const value: unknown = Reflect.get(surroundings[owner], key);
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

/** Writes what a kernel has assigned to the field that it came from. */
export function emptySlot({ owner, key, kind, isAssigned }: Slot, surroundings: Surroundings, at: number): void {
  if (isAssigned) Reflect.set(surroundings[owner], key, kind === 'int' ? I32[(at >> 2) + 2] : F64[at >> 3]);
}

/** Collects the slots of a kernel as it is translated, and the code that reads them on entry. */
export class Frame {
  readonly slots: Slot[] = [];
  readonly prologue: Code[] = [];
  private readonly meanings = new Map<string, Variable | TypedArray>();

  constructor(
    private readonly surroundings: Surroundings,
    private readonly locals: Locals,
  ) {}

  member(owner: keyof Surroundings, key: Slot['key']): Variable | TypedArray {
    const meaning = this.meanings.get(`${owner}.${key}`) ?? this.addSlot(owner, key);
    this.meanings.set(`${owner}.${key}`, meaning);
    return meaning;
  }

  private addSlot(owner: keyof Surroundings, key: Slot['key']): Variable | TypedArray {
    const kind = kindOf(owner, Reflect.get(this.surroundings[owner], key));
    if (!kind) throw new Untranslatable();
    const slot: Slot = { owner, key, kind, isAssigned: false };
    const at = SLOT_BYTES * (this.slots.push(slot) - 1);
    if (kind === 'int32s' || kind === 'doubles') {
      const [start, length] = [this.read(partOf(at, 'int')), this.read(partOf(at, 'length'))];
      return { kind: 'array', type: kind === 'int32s' ? INT : DOUBLE, start: start.value.code, length: length.value };
    }
    const variable = this.read(partOf(at, kind));
    if (owner !== 'state') return constantOf({ ...variable.value, wrapped: this.read(partOf(at, 'int')).value.code });
    const assign = (value: Value): Code => {
      slot.isAssigned = true;
      return [variable.assign(value), partOf(at, kind).assign(variable.value)];
    };
    return { ...variable, assign };
  }

  private read({ value }: Variable): Variable {
    const variable = this.locals.declare(value.type);
    this.prologue.push(variable.assign(value));
    return variable;
  }
}
