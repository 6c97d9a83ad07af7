import { EXTREMES_AT, POSITIONS_AT } from './heap.js';

/* The text of the WebAssembly kernels. All addresses are heap bytes; a kernel may overrun `count` by under 16 rows. */

const get = (name: string): string => `(local.get $${name})`;
const int = (value: number): string => `(i32.const ${value})`;
const advance = (name: string, by: string): string => `(local.set $${name} (i32.add ${get(name)} ${by}))`;
const load = (name: string, offset: number): string => `(v128.load offset=${offset} ${get(name)})`;
const times = (count: number, item: (index: number) => string): string[] =>
  Array.from({ length: count }, (_, i) => item(i));

function kernel(name: string, parameters: readonly string[], rest: readonly string[]): string {
  const declared = parameters.map(
    (parameter) => `(param $${parameter.includes(' ') ? parameter : `${parameter} i32`})`,
  );
  return `(func (export "${name}") ${declared.join(' ')}\n${rest.join('\n')})`;
}

/** Runs the body once for each `rows` rows of `count`, moving each pointer on by its stride. */
function loop(rows: number, strides: Readonly<Record<string, number>>, body: readonly string[]): string {
  const moves = Object.entries(strides).map(([name, bytes]) => advance(name, int(bytes)));
  const again = `(br_if $rows (i32.gt_s ${get('count')} ${int(0)}))`;
  return `(loop $rows ${[...body, ...moves, advance('count', int(-rows)), again].join('\n')})`;
}

/** Never overruns: `many` takes `rows` rows at a time while there are as many, and `one` the rest. Strides are a row's. */
function exactLoop(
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

type Bits = 8 | 16 | 32 | 64;

/** Stores 16 values from a pointer at `target`, narrow ones as Int32. */
function moveSixteen(bits: Bits, from: string): string[] {
  const vector = (i: number): string => {
    if (bits >= 32) return load(from, 16 * i);
    if (bits === 16) return `(v128.load16x4_s offset=${8 * i} ${get(from)})`;
    return `(i32x4.extend_low_i16x8_s (i16x8.extend_low_i8x16_s (v128.load32_zero offset=${4 * i} ${get(from)})))`;
  };
  return times(bits === 64 ? 8 : 4, (i) => `(v128.store offset=${16 * i} ${get('target')} ${vector(i)})`);
}

function widen(bits: 8 | 16): string {
  return kernel(
    `widen${bits}`,
    ['source', 'target', 'count'],
    [loop(16, { source: 2 * bits, target: 64 }, moveSixteen(bits, 'source'))],
  );
}

/** Copies the values that `index` lists, narrow ones as Int32. Sixteen consecutive ones are moved by SIMD. */
function gather(bits: Bits): string {
  const [read, write, bytes] =
    bits === 64 ? ['i64.load', 'i64.store', 8] : [bits === 32 ? 'i32.load' : `i32.load${bits}_s`, 'i32.store', 4];
  const position = (i: number): string => `(i32.load offset=${4 * i} ${get('index')})`;
  const addressOf = (i: number): string =>
    `(i32.add ${get('source')} (i32.shl ${position(i)} ${int(Math.log2(bits / 8))}))`;
  const one = (i: number): string => `(${write} offset=${bytes * i} ${get('target')} (${read} ${addressOf(i)}))`;
  const steps = times(
    4,
    (i) =>
      `(i32x4.eq ${load('index', 16 * i)} (i32x4.add ${get('first')} (v128.const i32x4 ${times(4, (lane) => `${4 * i + lane}`).join(' ')})))`,
  );
  const sixteen = `
    (local.set $first (v128.load32_splat ${get('index')}))
    (if (i32x4.all_true ${steps.reduce((a, b) => `(v128.and ${a} ${b})`)})
      (then (local.set $run ${addressOf(0)}) ${moveSixteen(bits, 'run').join(' ')})
      (else ${times(16, one).join(' ')}))`;
  return kernel(
    `gather${bits}`,
    ['source', 'index', 'target', 'count'],
    ['(local $first v128) (local $run i32)', exactLoop(16, { index: 4, target: bytes }, [sixteen], [one(0)])],
  );
}

/** Lists the rows whose value, less `min`, is a set bit among the first `size` of a bitmap. Bit `size` is clear. */
function members(): string {
  const one = (i: number): string => `
    (local.set $bit (i32.sub (i32.load offset=${4 * i} ${get('values')}) ${get('min')}))
    (local.set $bit (select ${get('bit')} ${get('size')} (i32.lt_u ${get('bit')} ${get('size')})))
    (local.set $word (i32.load (i32.add ${get('bitmap')} (i32.shl (i32.shr_u ${get('bit')} ${int(5)}) ${int(2)}))))
    (i32.store ${get('next')} (i32.add ${get('row')} ${int(i)}))
    ${advance('next', `(i32.shl (i32.and (i32.shr_u ${get('word')} ${get('bit')}) ${int(1)}) ${int(2)})`)}`;
  return kernel(
    'members',
    ['values', 'bitmap', 'min', 'size', 'target', 'count'],
    [
      '(result i32) (local $next i32) (local $row i32) (local $bit i32) (local $word i32)',
      `(local.set $next ${get('target')})`,
      exactLoop(8, { values: 4, row: 1 }, times(8, one), [one(0)]),
      `(i32.shr_u (i32.sub ${get('next')} ${get('target')}) ${int(2)})`,
    ],
  );
}

type Shape = 'i32x4' | 'f64x2';

/** Writes one bit for each row. `test` gives the lanes' results for the vector at a byte offset. */
function maskLoop(shape: Shape, inputs: readonly string[], test: (offset: number) => string): string {
  const pair = (offset: number): string => `(i16x8.narrow_i32x4_s ${test(offset)} ${test(offset + 16)})`;
  const sixteenBits =
    shape === 'i32x4'
      ? `(i8x16.bitmask (i8x16.narrow_i16x8_s ${pair(0)} ${pair(32)}))`
      : times(8, (i) => `(i32.shl (i64x2.bitmask ${test(16 * i)}) ${int(2 * i)})`).reduce(
          (a, b) => `(i32.or ${a} ${b})`,
        );
  const strides = Object.fromEntries(inputs.map((name) => [name, shape === 'i32x4' ? 64 : 128]));
  return loop(16, { ...strides, mask: 2 }, [`(i32.store16 ${get('mask')} ${sixteenBits})`]);
}

function between(name: string, shape: Shape): string {
  const [scalar, suffix] = shape === 'i32x4' ? ['i32', '_s'] : ['f64', ''];
  const bound = (operator: string, offset: number, limit: string): string =>
    `(${shape}.${operator}${suffix} ${load('values', offset)} ${get(limit)})`;
  return kernel(
    name,
    ['values', 'mask', 'count', `low ${scalar}`, `high ${scalar}`],
    [
      '(local $lows v128) (local $highs v128)',
      `(local.set $lows (${shape}.splat ${get('low')})) (local.set $highs (${shape}.splat ${get('high')}))`,
      maskLoop(
        shape,
        ['values'],
        (offset) => `(v128.and ${bound('ge', offset, 'lows')} ${bound('le', offset, 'highs')})`,
      ),
    ],
  );
}

function compare(name: string, shape: Shape, instruction: string): string {
  const test = (offset: number): string => `(${shape}.${instruction} ${load('left', offset)} ${load('right', offset)})`;
  return kernel(name, ['left', 'right', 'mask', 'count'], [maskLoop(shape, ['left', 'right'], test)]);
}

/** Lists the positions of a mask's set bits, a byte at a time from a table, and gives how many there are. */
function select(): string {
  const byte = (i: number): string => `
    (local.set $byte (i32.load8_u offset=${i} ${get('mask')}))
    (local.set $entry (i32.add ${int(POSITIONS_AT)} (i32.shl ${get('byte')} ${int(5)})))
    (local.set $rows (i32x4.splat (i32.add ${get('row')} ${int(8 * i)})))
    (v128.store ${get('next')} (i32x4.add ${get('rows')} ${load('entry', 0)}))
    (v128.store offset=16 ${get('next')} (i32x4.add ${get('rows')} ${load('entry', 16)}))
    ${advance('next', `(i32.shl (i32.popcnt ${get('byte')}) ${int(2)})`)}`;
  return kernel(
    'select',
    ['mask', 'target', 'count'],
    [
      '(result i32) (local $next i32) (local $row i32) (local $byte i32) (local $entry i32) (local $rows v128)',
      `(local.set $next ${get('target')})`,
      loop(32, { mask: 4, row: 32 }, [`(if (i32.load ${get('mask')}) (then ${times(4, byte).join('')}))`]),
      `(i32.shr_u (i32.sub ${get('next')} ${get('target')}) ${int(2)})`,
    ],
  );
}

/** Gives where a term first starts from `at` to `last`, or -1. Its first, middle and last bytes are tested by SIMD. */
function find(): string {
  const probes = { first: int(0), middle: get('half'), final: get('tail') };
  const splats = Object.entries(probes).map(
    ([name, offset]) => `(local.set $${name} (v128.load8_splat (i32.add ${get('term')} ${offset})))`,
  );
  const hits = Object.entries(probes)
    .map(([name, offset]) => `(i8x16.eq ${get(name)} (v128.load (i32.add ${get('at')} ${offset})))`)
    .reduce((a, b) => `(v128.and ${a} ${b})`);
  const byteOf = (name: string): string => `(i32.load8_u (i32.add ${get(name)} ${get('index')}))`;
  const verify = `
    (local.set $start (i32.add ${get('at')} (i32.ctz ${get('bits')})))
    (br_if $absent (i32.gt_s ${get('start')} ${get('last')}))
    (local.set $index ${get('tail')})
    (loop $bytes (if (i32.eq ${byteOf('start')} ${byteOf('term')}) (then
      (if (i32.eqz ${get('index')}) (then (return ${get('start')})))
      ${advance('index', int(-1))} (br $bytes))))
    (local.set $bits (i32.and ${get('bits')} (i32.sub ${get('bits')} ${int(1)})))`;
  return kernel(
    'find',
    ['at', 'last', 'term', 'length'],
    [
      '(result i32) (local $first v128) (local $middle v128) (local $final v128)',
      '(local $half i32) (local $tail i32) (local $bits i32) (local $start i32) (local $index i32)',
      `(local.set $half (i32.shr_u ${get('length')} ${int(1)})) (local.set $tail (i32.sub ${get('length')} ${int(1)}))`,
      ...splats,
      `(block $absent (loop $blocks
        (br_if $absent (i32.gt_s ${get('at')} ${get('last')}))
        (local.set $bits (i8x16.bitmask ${hits}))
        (loop $hits (if ${get('bits')} (then ${verify} (br $hits))))
        ${advance('at', int(16))} (br $blocks)))`,
      int(-1),
    ],
  );
}

/** Leaves the least and greatest value of each lane at EXTREMES_AT. `count` is a multiple of 4. */
function extremes(name: string, shape: Shape): string {
  const [min, max] = shape === 'i32x4' ? ['min_s', 'max_s'] : ['pmin', 'pmax'];
  const fold = (local: string, instruction: string): string =>
    `(local.set $${local} (${shape}.${instruction} ${get(local)} ${load('values', 0)}))`;
  return kernel(
    name,
    ['values', 'count'],
    [
      '(local $least v128) (local $greatest v128)',
      `(local.set $least (local.tee $greatest ${load('values', 0)}))`,
      loop(shape === 'i32x4' ? 4 : 2, { values: 16 }, [fold('least', min), fold('greatest', max)]),
      `(v128.store ${int(EXTREMES_AT)} ${get('least')}) (v128.store ${int(EXTREMES_AT + 16)} ${get('greatest')})`,
    ],
  );
}

/** Hashes integers by the bits of their doubles, so that both kinds of lane agree, and keeps the hash's top bits. */
function spread(name: string, shape: Shape): string {
  const doubles = (pair: number): string =>
    shape === 'f64x2'
      ? load('values', 16 * pair)
      : `(f64x2.convert_low_i32x4_s (v128.load64_zero offset=${8 * pair} ${get('values')}))`;
  const multiply = (words: string, factor: string): string =>
    `(i32x4.mul ${words} (v128.const i32x4 ${times(4, () => factor).join(' ')}))`;
  const halves = (half: number): string => {
    const lanes = times(16, (byte) => `${8 * (byte >> 2) + 4 * half + (byte & 3)}`).join(' ');
    return `(i8x16.shuffle ${lanes} ${get('first')} ${get('second')})`;
  };
  const folded = `(v128.xor ${get('hash')} (i32x4.shr_u ${get('hash')} ${int(15)}))`;
  return kernel(
    name,
    ['values', 'target', 'count', 'shift'],
    [
      '(local $first v128) (local $second v128) (local $hash v128)',
      loop(4, { values: shape === 'i32x4' ? 16 : 32, target: 16 }, [
        `(local.set $first ${doubles(0)}) (local.set $second ${doubles(1)})`,
        `(local.set $hash (i32x4.add ${multiply(halves(0), '0x9e3779b1')} ${multiply(halves(1), '0x85ebca6b')}))`,
        `(v128.store ${get('target')} (i32x4.shr_u ${multiply(folded, '0xc2b2ae35')} ${get('shift')}))`,
      ]),
    ],
  );
}

export function simdSource(): string {
  const kernels = [
    widen(8),
    widen(16),
    ...([8, 16, 32, 64] as const).map(gather),
    members(),
    spread('spreadInt32', 'i32x4'),
    spread('spreadFloat64', 'f64x2'),
    between('betweenInt32', 'i32x4'),
    between('betweenFloat64', 'f64x2'),
    compare('lessInt32', 'i32x4', 'lt_s'),
    compare('lessFloat64', 'f64x2', 'lt'),
    compare('equalInt32', 'i32x4', 'eq'),
    compare('equalFloat64', 'f64x2', 'eq'),
    extremes('extremesInt32', 'i32x4'),
    extremes('extremesFloat64', 'f64x2'),
    select(),
    find(),
  ];
  return `(module (import "thread" "heap" (memory 1))\n${kernels.join('\n')})`;
}
