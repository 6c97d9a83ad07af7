import { isReachableArray } from '../../simd/reach.js';
import { type Code, LOCAL_GET, Untranslatable } from './binary.js';
import { DOUBLE, INT, integer, literal, type Value, wrap } from './numbers.js';
import { elementOf, type Locals, type TypedArray, type Variable } from './variables.js';

/** What a kernel is called with, and the names that it shares with all others. */
export interface Surroundings {
  readonly bound: Readonly<Record<number, unknown>>;
  readonly state: object;
  readonly library: object;
}

/** A number, or an array's first byte and length, that passes through two doubles of the frame. */
export interface Slot {
  readonly owner: keyof Surroundings;
  readonly key: string | number;
  readonly kind: 'int' | 'double' | 'int32s' | 'doubles';
  isAssigned: boolean;
}

const FRAME: TypedArray = { kind: 'array', type: DOUBLE, start: [LOCAL_GET, 1], length: literal(0) };

function kindOf(owner: keyof Surroundings, value: unknown): Slot['kind'] | undefined {
  if (typeof value === 'number') return owner === 'state' && (value | 0) === value ? 'int' : 'double';
  if (value instanceof Int32Array) return 'int32s';
  return value instanceof Float64Array ? 'doubles' : undefined;
}

/** Writes what a kernel reads to its frame. Gives false if it is not what the kernel was translated for. */
export function fillSlot(
  { owner, key, kind }: Slot,
  surroundings: Surroundings,
  frame: Float64Array,
  at: number,
): boolean {
  const value: unknown = Reflect.get(surroundings[owner], key);
  if (typeof value === 'number') {
    frame[at] = value;
    return kind === 'double' || (kind === 'int' && (value | 0) === value);
  }
  if (!(value instanceof (kind === 'int32s' ? Int32Array : Float64Array)) || kind === 'int' || kind === 'double')
    return false;
  frame[at] = value.byteOffset;
  frame[at + 1] = value.length;
  return value.length === 0 || isReachableArray(value);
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
    const at = 2 * (this.slots.push(slot) - 1);
    if (kind === 'int32s' || kind === 'doubles') {
      const type = kind === 'int32s' ? INT : DOUBLE;
      return { kind: 'array', type, start: this.read(at, INT).value.code, length: this.read(at + 1, INT).value };
    }
    const variable = this.read(at, kind === 'int' ? INT : DOUBLE);
    const assign = (value: Value): Code => {
      slot.isAssigned = true;
      return [variable.assign(value), elementOf(FRAME, literal(at)).assign(variable.value)];
    };
    return { ...variable, assign };
  }

  private read(at: number, type: number): Variable {
    const [variable, { value }] = [this.locals.declare(type), elementOf(FRAME, literal(at))];
    this.prologue.push(variable.assign(type === INT ? integer(wrap(value)) : value));
    return variable;
  }
}
