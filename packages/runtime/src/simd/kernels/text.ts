import { advance, get, int, kernel } from './wat.js';

/** Gives where a term first starts in a text, from `at` to `last`, or -1. Its first, middle and last bytes are tested by SIMD. */
export function find(): string {
  const inText = (place: string): string => `(i32.add ${get('text')} ${get(place)})`;
  const probes = { first: int(0), middle: get('half'), final: get('tail') };
  const splats = Object.entries(probes).map(
    ([name, offset]) => `(local.set $${name} (v128.load8_splat (i32.add ${get('term')} ${offset})))`,
  );
  const hits = Object.entries(probes)
    .map(([name, offset]) => `(i8x16.eq ${get(name)} (v128.load (i32.add ${inText('at')} ${offset})))`)
    .reduce((a, b) => `(v128.and ${a} ${b})`);
  const byteOf = (first: string): string => `(i32.load8_u (i32.add ${first} ${get('index')}))`;
  const verify = `
    (local.set $start (i32.add ${get('at')} (i32.ctz ${get('bits')})))
    (br_if $absent (i32.gt_s ${get('start')} ${get('last')}))
    (local.set $index ${get('tail')})
    (loop $bytes (if (i32.eq ${byteOf(inText('start'))} ${byteOf(get('term'))}) (then
      (if (i32.eqz ${get('index')}) (then (return ${get('start')})))
      ${advance('index', int(-1))} (br $bytes))))
    (local.set $bits (i32.and ${get('bits')} (i32.sub ${get('bits')} ${int(1)})))`;
  return kernel(
    'find',
    ['text', 'at', 'last', 'term', 'length'],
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
