import { MAX_WASM_PAGES } from '../../simd/heap-layout.js';

/* WebAssembly's binary format. Kernels are written in it directly, since assembling text would outlast most queries. */

/** Bytes, nested so that joining two pieces copies neither. `null` stands where WebAssembly has no instruction. */
export type Code = number | null | readonly Code[];

export const [VOID, INT32, INT64, FLOAT64] = [0x40, 0x7f, 0x7e, 0x7c];
export const [BLOCK, LOOP, IF, ELSE, END, BRANCH, BRANCH_IF] = [0x02, 0x03, 0x04, 0x05, 0x0b, 0x0c, 0x0d];
export const [UNREACHABLE, CALL, DROP, SELECT] = [0x00, 0x10, 0x1a, 0x1b];
export const [LOCAL_GET, LOCAL_SET, LOCAL_TEE] = [0x20, 0x21, 0x22];

export const I32 = {
  ...{ load: 0x28, store: 0x36, eqz: 0x45, countBits: 0x69, add: 0x6a, sub: 0x6b, mul: 0x6c, rem: 0x6f },
  ...{ and: 0x71, or: 0x72, xor: 0x73, shl: 0x74, shrSigned: 0x75, shrUnsigned: 0x76, wrap: 0xa7 },
};
export const I64 = { eqz: 0x50, add: 0x7c, sub: 0x7d, extendSigned: 0xac, extendUnsigned: 0xad, fromBits: 0xbd };
export const F64 = {
  ...{ load: 0x2b, store: 0x39, abs: 0x99, neg: 0x9a, ceil: 0x9b, floor: 0x9c, trunc: 0x9d, sqrt: 0x9f },
  ...{ add: 0xa0, sub: 0xa1, mul: 0xa2, div: 0xa3, min: 0xa4, max: 0xa5, fromInt32: 0xb7, fromInt64: 0xb9 },
};

/** For Int32, Int64 and Float64. */
export const COMPARISONS = {
  '===': [0x46, 0x51, 0x61],
  '!==': [0x47, 0x52, 0x62],
  '<': [0x48, 0x53, 0x63],
  '>': [0x4a, 0x55, 0x64],
  '<=': [0x4c, 0x57, 0x65],
  '>=': [0x4e, 0x59, 0x66],
} as const;

/** Thrown at anything that has no translation. */
export class Untranslatable extends Error {}

export function unsigned(value: number): Code {
  return value < 0x80 ? value : [0x80 | (value & 0x7f), unsigned(value >>> 7)];
}

function signed(value: number): Code {
  return value >= -0x40 && value < 0x40 ? value & 0x7f : [0x80 | (value & 0x7f), signed(value >> 7)];
}

export const int32 = (value: number): Code => [0x41, signed(value | 0)];
export const float64 = (value: number): Code => [0x44, ...new Uint8Array(Float64Array.of(value).buffer)];

function flatten(code: Code, bytes: number[] = []): number[] {
  if (code === null) throw new Untranslatable();
  if (typeof code === 'number') bytes.push(code);
  else for (let part = 0; part < code.length; part++) flatten(code[part], bytes);
  return bytes;
}

function sized(code: Code): Code {
  const bytes = flatten(code);
  return [unsigned(bytes.length), bytes];
}

const list = (items: readonly Code[]): Code => [unsigned(items.length), items];
const name = (text: string): Code => list([...Buffer.from(text)]);
const section = (id: number, items: readonly Code[]): Code => [id, sized(list(items))];
const signature = (parameters: readonly Code[], result: number): Code => [0x60, list(parameters), list([result])];

/** The numbers that `thread.escape` takes after the callee and how many of them count. */
export const ESCAPE_ARGUMENTS = 6;

/** A module that exports `run(count, frame)`. With `escapes`, function 0 is the import `thread.escape`. */
export function kernelModule(
  title: string,
  locals: readonly number[],
  body: Code,
  escapes: boolean,
): Uint8Array<ArrayBuffer> {
  const [TYPES, IMPORTS, FUNCTIONS, EXPORTS, BODIES, SHARED_WITH_MAXIMUM] = [1, 2, 3, 7, 10, 3];
  const memory = [name('thread'), name('memory'), 2, SHARED_WITH_MAXIMUM, 1, unsigned(MAX_WASM_PAGES)];
  const run = Number(escapes);
  const module = [
    [0, 0x61, 0x73, 0x6d, 1, 0, 0, 0],
    section(TYPES, [
      signature([INT32, INT32], INT32),
      signature([INT32, INT32, ...Array(ESCAPE_ARGUMENTS).fill(FLOAT64)], FLOAT64),
    ]),
    section(IMPORTS, escapes ? [memory, [name('thread'), name('escape'), 0, 1]] : [memory]),
    section(FUNCTIONS, [0]),
    section(EXPORTS, [[name('run'), 0, run]]),
    section(BODIES, [sized([list(locals.map((type) => [1, type])), body, END])]),
    // For profilers.
    [0, sized([name('name'), section(1, [[run, name(title)]])])],
  ];
  return Uint8Array.from(flatten(module));
}
