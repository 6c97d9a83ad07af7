import { advance, get, int, kernel, locals, set } from './wat.js';

/** Gives where a term first starts in a text, from `at` to `last`, or -1. Its first, middle and last bytes are tested by SIMD. */
function find(): string {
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

/**
 * Sets `matches` to 1 for each row that has some terms one after another. Row `i` is from `starts[i]` to `ends[i]` of a
 * text, in ascending order. `terms` lists each one's place and length, and then 0. The search for the first runs through
 * the text without stopping at each row.
 */
function searchRows(): string {
  const at = (name: string): string => `(i32.load (i32.add ${get(name)} ${get('row')}))`;
  const [term, length] = [0, 4].map((offset) => `(i32.load offset=${offset} ${get('term')})`);
  const findTerm = (from: string, end: string): string =>
    set('hit', `(call $find ${get('text')} ${from} (i32.sub ${end} ${length}) ${term} ${length})`);
  const isAbsent = `(i32.lt_s ${get('hit')} ${int(0)})`;
  const afterHit = `(i32.add ${get('hit')} ${length})`;
  // The ends ascend, so the number of the next eight that are too early is how far to go.
  const early = (offset: number): string =>
    `(i32x4.lt_s (v128.load offset=${offset} (i32.add ${get('ends')} ${get('row')})) (i32x4.splat ${afterHit}))`;
  const earlyRows = `(i32.ctz (i32.xor ${int(-1)} (i16x8.bitmask (i16x8.narrow_i32x4_s ${early(0)} ${early(16)}))))`;
  const skipToHit = `(loop $skip
    ${advance('row', `(i32.shl (local.tee $skipped ${earlyRows}) ${int(2)})`)}
    (br_if $skip (i32.eq ${get('skipped')} ${int(8)})))`;
  const laterTerms = `(block $failed (loop $terms
    ${set('from', afterHit)} ${advance('term', int(8))}
    (if ${term} (then ${findTerm(get('from'), at('ends'))} (br_if $failed ${isAbsent}) (br $terms)))
    (i32.store (i32.add ${get('matches')} ${get('row')}) ${int(1)})))`;
  return kernel(
    'searchRows',
    ['text', 'starts', 'ends', 'matches', 'count', 'terms'],
    [
      locals('i32', 'row', 'last', 'end', 'term', 'hit', 'from', 'skipped'),
      set('last', `(i32.shl (i32.sub ${get('count')} ${int(1)}) ${int(2)})`),
      set('row', get('last')),
      set('end', at('ends')),
      `(memory.fill ${get('matches')} ${int(0)} (i32.add ${get('last')} ${int(4)}))`,
      set('row', int(0)),
      `(block $done (loop $hits
        ${set('term', get('terms'))}
        ${findTerm(at('starts'), get('end'))}
        (br_if $done ${isAbsent})
        ${skipToHit}
        (if (i32.ge_s ${get('hit')} ${at('starts')}) (then ${laterTerms} ${advance('row', int(4))}))
        (br_if $hits (i32.le_s ${get('row')} ${get('last')}))))`,
    ],
  );
}

export function textKernels(): string[] {
  return [find(), searchRows()];
}
