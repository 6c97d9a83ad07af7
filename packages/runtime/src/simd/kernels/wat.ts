/* Pieces of WebAssembly text. All addresses are bytes of the thread's memory. */

export type Bits = 8 | 16 | 32 | 64;
export type Shape = 'i8x16' | 'i16x8' | 'i32x4' | 'f64x2';

/** How a SIMD value is cut up for elements of each size. */
export const SHAPES: Record<Bits, Shape> = { 8: 'i8x16', 16: 'i16x8', 32: 'i32x4', 64: 'f64x2' };

export const get = (name: string): string => `(local.get $${name})`;
export const set = (name: string, value: string): string => `(local.set $${name} ${value})`;
export const int = (value: number): string => `(i32.const ${value})`;
export const advance = (name: string, by: string): string => set(name, `(i32.add ${get(name)} ${by})`);
export const load = (name: string, offset: number): string => `(v128.load offset=${offset} ${get(name)})`;
export const locals = (type: string, ...names: string[]): string =>
  names.map((name) => `(local $${name} ${type})`).join(' ');
export const times = (count: number, item: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, i) => item(i));
export const fold = (instruction: string, parts: readonly string[]): string =>
  parts.reduce((a, b) => `(${instruction} ${a} ${b})`);

/** A place in the thread's own heap. */
export const inHeap = (offset: number): string => `(i32.add (global.get $heap) ${int(offset)})`;

/** The `i`th four values from a pointer, narrow ones as Int32; or the `i`th two doubles. */
export function loadWidened(bits: Bits, from: string, i: number): string {
  if (bits >= 32) return load(from, 16 * i);
  if (bits === 16) return `(v128.load16x4_s offset=${8 * i} ${get(from)})`;
  return `(i32x4.extend_low_i16x8_s (v128.load8x8_s offset=${4 * i} ${get(from)}))`;
}

/** A parameter is an i32 unless a type follows its name. */
export function kernel(name: string, parameters: readonly string[], rest: readonly string[]): string {
  const declared = parameters.map(
    (parameter) => `(param $${parameter.includes(' ') ? parameter : `${parameter} i32`})`,
  );
  return `(func $${name} (export "${name}") ${declared.join(' ')}\n${rest.join('\n')})`;
}

/** Runs the body once for each `rows` rows of `count`, so it may overrun, and moves each pointer on by its stride. */
export function loop(rows: number, strides: Readonly<Record<string, number>>, body: readonly string[]): string {
  const moves = Object.entries(strides).map(([name, bytes]) => advance(name, int(bytes)));
  const again = `(br_if $rows (i32.gt_s ${get('count')} ${int(0)}))`;
  return `(loop $rows ${[...body, ...moves, advance('count', int(-rows)), again].join('\n')})`;
}

/** Never overruns: `many` takes `rows` rows at a time while there are as many, and `one` the rest. Strides are a row's. */
export function exactLoop(
  rows: number,
  strides: Readonly<Record<string, number>>,
  many: readonly string[],
  one: readonly string[],
): string {
  const whileAtLeast = (step: number, body: readonly string[]): string => {
    const moves = Object.entries(strides).map(([name, bytes]) => advance(name, int(bytes * step)));
    const turn = [...body, ...moves, advance('count', int(-step))].join('\n');
    return `(loop $rows (if (i32.ge_s ${get('count')} ${int(step)}) (then ${turn} (br $rows))))`;
  };
  return `${whileAtLeast(rows, many)}\n${whileAtLeast(1, one)}`;
}
