import { POSITIONS, SCRATCH } from '../heap-layout.js';
import {
  advance,
  type Bits,
  fold,
  get,
  inHeap,
  int,
  kernel,
  load,
  loadWidened,
  locals,
  loop,
  set,
  SHAPES,
  times,
} from './wat.js';

/* A mask has a bit for each row of a batch, and is clear from there to the end of its last 64-bit word. */

/** With fewer of a word's rows left than this, they are looked up in a bitmap one by one. */
const FEW_TO_LOOK_UP = 12;
/** A word with at most this many rows is listed without a branch. */
const FEW_TO_LIST = 6;

const WORD = `(i64.load ${get('mask')})`;
const LOWEST_ROW = `(i32.wrap_i64 (i64.ctz ${get('word')}))`;
const DROP_LOWEST_ROW = set('word', `(i64.and ${get('word')} (i64.sub ${get('word')} (i64.const 1)))`);
const rowsOf = (word: string): string => `(i32.wrap_i64 (i64.popcnt ${word}))`;
const keep = (passing: string): string => `(i64.store ${get('mask')} (i64.and ${WORD} ${passing}))`;
const inverse = (word: string): string => `(i64.xor ${word} (i64.const -1))`;

/** Runs the body for each word that has a row left, so that the others' values are never fetched. */
function eachLiveWord(bits: Bits, inputs: readonly string[], body: readonly string[]): string {
  const strides = Object.fromEntries(inputs.map((name) => [name, 8 * bits]));
  return loop(64, { ...strides, mask: 8 }, [`(if (i64.ne ${WORD} (i64.const 0)) (then ${body.join('\n')}))`]);
}

/** One bit for each of 64 rows. `test` gives the lanes' results for the vector at a byte offset. */
function wordOf(bits: Bits, test: (offset: number) => string): string {
  const narrowed = (from: Bits, offset: number, lanes: number): string => {
    if (lanes === from) return test(offset);
    const halves = [0, 1].map((half) => narrowed(from, offset + (half * 8 * from) / lanes, 2 * lanes));
    return `(i${lanes}x${128 / lanes}.narrow_i${2 * lanes}x${64 / lanes}_s ${halves.join(' ')})`;
  };
  const rows = bits === 64 ? 2 : 16;
  const part = (i: number): string =>
    bits === 64 ? `(i64x2.bitmask ${test(16 * i)})` : `(i8x16.bitmask ${narrowed(bits, 2 * bits * i, 8)})`;
  return fold(
    'i64.or',
    times(64 / rows, (i) => `(i64.shl (i64.extend_i32_u ${part(i)}) (i64.const ${rows * i}))`),
  );
}

/** The bounds must fit in the elements. NaN is within none. */
function between(bits: Bits): string {
  const shape = SHAPES[bits];
  const beside = (instruction: string, offset: number, bound: string): string =>
    `(${shape}.${instruction} ${load('values', offset)} ${get(bound)})`;
  const passing =
    bits === 64
      ? wordOf(bits, (offset) => `(v128.and ${beside('ge', offset, 'lows')} ${beside('le', offset, 'highs')})`)
      : inverse(
          wordOf(bits, (offset) => `(v128.or ${beside('lt_s', offset, 'lows')} ${beside('gt_s', offset, 'highs')})`),
        );
  const scalar = bits === 64 ? 'f64' : 'i32';
  return kernel(
    `between${bits}`,
    ['mask', 'count', 'values', `low ${scalar}`, `high ${scalar}`],
    [
      locals('v128', 'lows', 'highs'),
      ...['low', 'high'].map((bound) => set(`${bound}s`, `(${shape}.splat ${get(bound)})`)),
      eachLiveWord(bits, ['values'], [keep(passing)]),
    ],
  );
}

function compare(name: string, bits: Bits, instruction: string): string {
  const test = (offset: number): string =>
    `(${SHAPES[bits]}.${instruction} ${load('left', offset)} ${load('right', offset)})`;
  return kernel(
    `${name}${bits}`,
    ['mask', 'count', 'left', 'right'],
    [eachLiveWord(bits, ['left', 'right'], [keep(wordOf(bits, test))])],
  );
}

/** Sets `passing` to the bits of the word's live rows, taking them one at a time. */
function lookUpLiveRows(bits: Bits): string {
  const read = bits === 32 ? 'i32.load' : `i32.load${bits}_s`;
  const value = `(${read} (i32.add ${get('values')} (i32.shl ${get('row')} ${int(Math.log2(bits / 8))})))`;
  const byte = `(i32.load8_u (i32.add ${get('bitmap')} (i32.shr_u ${get('bit')} ${int(3)})))`;
  const found = `(i64.extend_i32_u (i32.and (i32.shr_u ${byte} (i32.and ${get('bit')} ${int(7)})) ${int(1)}))`;
  return `(loop $live
    ${set('row', LOWEST_ROW)}
    ${set('bit', `(i32.sub ${value} ${get('min')})`)}
    ${set('bit', `(select ${get('bit')} ${get('size')} (i32.lt_u ${get('bit')} ${get('size')}))`)}
    ${set('passing', `(i64.or ${get('passing')} (i64.shl ${found} (i64.extend_i32_u ${get('row')})))`)}
    ${DROP_LOWEST_ROW}
    (br_if $live (i64.ne ${get('word')} (i64.const 0))))`;
}

/** Sets `passing` for all 64 rows, 16 at a time. SIMD has no gather, so only the fetch of each byte is scalar. */
function lookUpAllRows(bits: Bits): string {
  const place = (i: number): string => `
    ${set(`bits${i}`, `(i32x4.min_u (i32x4.sub ${loadWidened(bits, 'next', i)} ${get('mins')}) ${get('sizes')})`)}
    (v128.store offset=${16 * i} ${get('scratch')}
      (i32x4.add ${get('bitmaps')} (i32x4.shr_u ${get(`bits${i}`)} ${int(3)})))`;
  const fetch = (lane: number): string =>
    set('bytes', `(v128.load8_lane ${lane} (i32.load offset=${4 * lane} ${get('scratch')}) ${get('bytes')})`);
  const low = (i: number): string => `(v128.and ${get(`bits${i}`)} (v128.const i32x4 7 7 7 7))`;
  const pair = (i: number): string => `(i16x8.narrow_i32x4_s ${low(i)} ${low(i + 1)})`;
  const powers = `(v128.const i8x16 ${times(16, (i) => `${1 << (i & 7)}`).join(' ')})`;
  const found = `(i8x16.bitmask (i8x16.eq ${get('wanted')} (v128.and ${get('wanted')} ${get('bytes')})))`;
  return `${set('next', get('values'))} ${set('row', int(0))}
    (loop $sixteen
      ${times(4, place).join('')}
      ${set('wanted', `(i8x16.swizzle ${powers} (i8x16.narrow_i16x8_s ${pair(0)} ${pair(2)}))`)}
      ${set('bytes', '(v128.const i32x4 0 0 0 0)')}
      ${times(16, fetch).join(' ')}
      ${set('passing', `(i64.or ${get('passing')} (i64.shl (i64.extend_i32_u ${found}) (i64.extend_i32_u ${get('row')})))`)}
      ${advance('next', int(2 * bits))} ${advance('row', int(16))}
      (br_if $sixteen (i32.lt_u ${get('row')} ${int(64)})))`;
}

/** Keeps the rows whose value, less `min`, is a set bit among the first `size` of a bitmap. Bit `size` is clear. */
function members(bits: Bits): string {
  const isSparse = `(i32.lt_u ${rowsOf(get('word'))} ${int(FEW_TO_LOOK_UP)})`;
  return kernel(
    `members${bits}`,
    ['mask', 'count', 'values', 'bitmap', 'min', 'size'],
    [
      locals('i32', 'row', 'bit', 'next', 'scratch'),
      locals('i64', 'word', 'passing'),
      locals('v128', 'mins', 'sizes', 'bitmaps', 'bytes', 'wanted', ...times(4, (i) => `bits${i}`)),
      set('scratch', inHeap(SCRATCH)),
      ...['min', 'size', 'bitmap'].map((name) => set(`${name}s`, `(i32x4.splat ${get(name)})`)),
      eachLiveWord(
        bits,
        ['values'],
        [
          set('word', WORD),
          set('passing', '(i64.const 0)'),
          `(if ${isSparse} (then ${lookUpLiveRows(bits)}) (else ${lookUpAllRows(bits)}))`,
          keep(get('passing')),
        ],
      ),
    ],
  );
}

/** Lists the positions of a mask's set bits, and gives how many there are. */
function select(): string {
  const lowest = (i: number): string =>
    `(i32.store offset=${4 * i} ${get('next')} (i32.add ${get('row')} ${LOWEST_ROW})) ${DROP_LOWEST_ROW}`;
  const byte = (i: number): string => `
    ${set('byte', `(i32.load8_u offset=${i} ${get('mask')})`)}
    ${set('entry', `(i32.add ${get('positions')} (i32.shl ${get('byte')} ${int(5)}))`)}
    (v128.store ${get('next')} (i32x4.add ${get('rows')} ${load('entry', 0)}))
    (v128.store offset=16 ${get('next')} (i32x4.add ${get('rows')} ${load('entry', 16)}))
    ${set('rows', `(i32x4.add ${get('rows')} (v128.const i32x4 8 8 8 8))`)}
    ${advance('next', `(i32.shl (i32.popcnt ${get('byte')}) ${int(2)})`)}`;
  return kernel(
    'select',
    ['mask', 'count', 'target'],
    [
      '(result i32) (local $word i64) (local $rows v128)',
      locals('i32', 'next', 'row', 'live', 'byte', 'entry', 'positions'),
      set('next', get('target')),
      set('positions', inHeap(POSITIONS)),
      loop(64, { mask: 8, row: 64 }, [
        set('live', rowsOf(`(local.tee $word ${WORD})`)),
        `(if (i32.le_u ${get('live')} ${int(FEW_TO_LIST)})
          (then ${times(FEW_TO_LIST, lowest).join('\n')} ${advance('next', `(i32.shl ${get('live')} ${int(2)})`)})
          (else ${set('rows', `(i32x4.splat ${get('row')})`)} ${times(8, byte).join('')}))`,
      ]),
      `(i32.shr_u (i32.sub ${get('next')} ${get('target')}) ${int(2)})`,
    ],
  );
}

function wholeMaskKernels(): string[] {
  const store = (word: string): string => `(i64.store ${get('mask')} ${word})`;
  const other = `(i64.load ${get('other')})`;
  const withOther = (name: string, body: string): string =>
    kernel(name, ['mask', 'count', 'other'], [loop(64, { mask: 8, other: 8 }, [body])]);
  // `count` ends as minus the number of spare bits in the last word.
  const lastWord = `(i64.shr_u (i64.const -1) (i64.extend_i32_u (i32.sub ${int(0)} ${get('count')})))`;
  return [
    kernel(
      'fillMask',
      ['mask', 'count'],
      [loop(64, { mask: 8 }, [store('(i64.const -1)')]), advance('mask', int(-8)), store(lastWord)],
    ),
    withOther('copyMask', store(other)),
    withOther('subtractMask', keep(inverse(other))),
    kernel(
      'countMask',
      ['mask', 'count'],
      ['(result i32) (local $total i32)', loop(64, { mask: 8 }, [advance('total', rowsOf(WORD))]), get('total')],
    ),
  ];
}

/** The kernels that clear the bits of the rows that fail a test, and those that start and read a mask. */
export function maskKernels(): string[] {
  const tests = ([8, 16, 32, 64] as const).flatMap((bits) => [
    between(bits),
    compare('less', bits, bits === 64 ? 'lt' : 'lt_s'),
    compare('equal', bits, 'eq'),
    ...(bits < 64 ? [members(bits)] : []),
  ]);
  return [...tests, select(), ...wholeMaskKernels()];
}
