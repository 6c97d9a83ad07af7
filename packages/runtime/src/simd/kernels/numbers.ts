import { SCRATCH } from '../heap-layout.js';
import { get, inHeap, int, kernel, load, loop, type Shape, times } from './wat.js';

/** Leaves the least and greatest value of each lane at SCRATCH. `count` is a multiple of 4. */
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
      `(v128.store ${inHeap(SCRATCH)} ${get('least')}) (v128.store ${inHeap(SCRATCH + 16)} ${get('greatest')})`,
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

export function numberKernels(): string[] {
  return [
    spread('spreadInt32', 'i32x4'),
    spread('spreadFloat64', 'f64x2'),
    extremes('extremesInt32', 'i32x4'),
    extremes('extremesFloat64', 'f64x2'),
  ];
}
