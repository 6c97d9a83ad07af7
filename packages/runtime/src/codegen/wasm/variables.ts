import type { Node } from 'acorn';
import { type Code, F64, I32, int32, LOCAL_GET, LOCAL_SET, unsigned, Untranslatable } from './binary.js';
import { DOUBLE, type Hold, INT, literal, type Value, WASM_TYPES, widen, wrap } from './numbers.js';

/** What a name, an element or a field stands for. */
export interface Variable {
  readonly kind: 'variable';
  readonly value: Value;
  assign(value: Value): Code;
}

export interface TypedArray {
  readonly kind: 'array';
  readonly type: number;
  /** Of its first byte. Absent for a view of the whole memory. */
  readonly start?: Code;
  readonly length: Value;
}

/** Thrown when a variable turns out to need a wider type, to start again. */
export class Widened extends Error {}

export function constantOf(value: Value): Variable {
  return {
    kind: 'variable',
    value,
    assign: () => {
      throw new Untranslatable();
    },
  };
}

/** An element of an array. Its index is not checked, so a kernel's must be in range. */
export function elementOf({ type, start }: TypedArray, index: Value): Variable {
  const shift = type === INT ? 2 : 3;
  // Scaling each term apart lets V8 share one between arrays, and take the other out of the loop.
  const [first, second] = index.terms ?? (index.constant === undefined ? [index] : [literal(0), index]);
  const offset = Math.max(0, second?.constant ?? 0);
  const scaled = (term: Value): Code => [wrap(term), int32(shift), I32.shl];
  const address = [
    scaled(first),
    start ? [start, I32.add] : [],
    second && offset === 0 ? [scaled(second), I32.add] : [],
  ];
  const { load, store } = type === INT ? I32 : F64;
  const place = [shift, unsigned(offset << shift)];
  return {
    kind: 'variable',
    value: { type, code: [address, load, place] },
    assign: (value) => [address, type === INT ? wrap(value) : widen(value, DOUBLE), store, place],
  };
}

/** The locals of a kernel's function, after its two parameters. The first is the spare one of `wrap`. */
export class Locals {
  readonly wasmTypes: number[] = [WASM_TYPES[DOUBLE]];

  /** `leastTypes` lasts from one attempt to the next. */
  constructor(private readonly leastTypes: Map<Node, number>) {}

  /** A variable of the given type, or of the widest that the one declared by `node` has been assigned. */
  declare(initialType: number, node?: Node): Variable {
    const type = Math.max(initialType, (node && this.leastTypes.get(node)) ?? INT);
    const index = unsigned(this.wasmTypes.push(WASM_TYPES[type]) + 1);
    const assign = (value: Value): Code => {
      if (value.type <= type) return [widen(value, type), LOCAL_SET, index];
      if (!node) throw new Untranslatable();
      this.leastTypes.set(node, value.type);
      throw new Widened();
    };
    return { kind: 'variable', value: { type, code: [LOCAL_GET, index], isPlain: true }, assign };
  }

  readonly hold: Hold = (value) => {
    if (value.constant !== undefined) return [[], value];
    const variable = this.declare(value.type);
    return [variable.assign(value), variable.value];
  };
}
