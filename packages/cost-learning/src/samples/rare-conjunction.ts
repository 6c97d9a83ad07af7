import type { RowFilter } from './row-filter.js';
import { rowRange } from './selection.js';

/** How many rows' worth of trust a share gets as the prior of the same share among fewer rows. */
const PRIOR_HITS = 3;
/** A condition that surprises less than this is taken to be independent. */
const MIN_SURPRISE = 1;
/** One that surprises this much halves the trust, so that conditions which exclude each other give almost nothing. */
const GREAT_SURPRISE = 4;

/** Up to this count, a condition's own share is better known from the statistics, which are given this much of a say. */
const [MAX_ADJUSTED_COUNT, STATISTICS_SAY] = [100, 0.7];

/** The conditions on one column. */
export interface Conjunct {
  readonly filter: RowFilter;
  /** Its selectivity by the statistics, if they can tell it. */
  readonly share: number | undefined;
}

type Bitmap = Int32Array;

function bitmapOf(filter: RowFilter, rowCount: number): Bitmap {
  const rows = rowRange(0, rowCount);
  const bitmap = new Int32Array((rowCount + 31) >> 5);
  for (let i = filter.apply(rows, rowCount) - 1; i >= 0; i--) bitmap[rows[i] >> 5] |= 1 << rows[i];
  return bitmap;
}

function countBoth(a: Bitmap, b: Bitmap): number {
  let count = 0;
  for (let i = 0; i < a.length; i++) {
    let word = a[i] & b[i];
    word -= (word >>> 1) & 0x55555555;
    word = (word & 0x33333333) + ((word >>> 2) & 0x33333333);
    count += Math.imul((word + (word >>> 4)) & 0x0f0f0f0f, 0x01010101) >>> 24;
  }
  return count;
}

function intersect(a: Bitmap, b: Bitmap): Bitmap {
  return a.map((word, i) => word & b[i]);
}

/** How surprising it is to see `seen` where `expected` were due. */
function deviance(seen: number, expected: number): number {
  return (seen > 0 ? seen * Math.log(seen / expected) : 0) - seen + expected;
}

/**
 * The share of the rows passing `given` that pass `target`. It narrows the rows by one condition at a time, the most
 * telling first, and trusts each narrower count only as far as its size allows.
 */
function conditionalShare(target: Bitmap, given: readonly Bitmap[], rowCount: number): number {
  let share = (countBoth(target, target) + 0.5) / (rowCount + 0.5);
  let context: Bitmap = new Int32Array(target.length).fill(-1);
  for (const remaining = [...given]; remaining.length > 0;) {
    const targets = intersect(context, target);
    const options = remaining.map((bitmap, index) => {
      const [rows, hits] = [countBoth(context, bitmap), countBoth(targets, bitmap)];
      const surprise = deviance(hits, rows * share) + deviance(rows - hits, rows * (1 - share));
      return { index, rows, hits, surprise };
    });
    const { index, rows, hits, surprise } = options.reduce((a, b) => (b.surprise > a.surprise ? b : a));
    if (!(surprise > MIN_SURPRISE)) break;
    const weight = PRIOR_HITS / Math.min(share, 0.5) / (1 + surprise / GREAT_SURPRISE);
    share = (hits + weight * share) / (rows + weight);
    context = intersect(context, remaining.splice(index, 1)[0]);
  }
  return share;
}

/**
 * The share of a sample's first rows that should pass all the filters, when too few do to count them. It is a chain
 * of conditional shares, so it keeps the correlations that the sample does show. The chains in two opposite orders
 * err differently, so it takes their mean.
 */
export function rareShare(conjuncts: readonly Conjunct[], rowCount: number): number {
  const counted = conjuncts.map(({ filter, share }) => {
    const bitmap = bitmapOf(filter, rowCount);
    return { bitmap, share, count: countBoth(bitmap, bitmap) };
  });
  const bitmaps = counted.sort((a, b) => a.count - b.count).map(({ bitmap }) => bitmap);
  let result = Math.sqrt(chainedShare(bitmaps, rowCount) * chainedShare(bitmaps.toReversed(), rowCount));
  for (const { share, count } of counted) {
    if (share === undefined || count > MAX_ADJUSTED_COUNT) continue;
    result *= ((share * rowCount + 0.1) / (count + 0.5)) ** STATISTICS_SAY;
  }
  return result;
}

function chainedShare(bitmaps: readonly Bitmap[], rowCount: number): number {
  return bitmaps.reduce((share, bitmap, i) => share * conditionalShare(bitmap, bitmaps.slice(0, i), rowCount), 1);
}
