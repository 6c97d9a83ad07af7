import { type Code, LOCAL_GET, Untranslatable } from './binary.js';
import { DOUBLE, INT, literal, type Value } from './numbers.js';
import { type Slot, SLOT_BYTES, type Surroundings } from './wasm-kernel.js';
import { constantOf, elementOf, type Locals, type TypedArray, type Variable } from './variables.js';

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
