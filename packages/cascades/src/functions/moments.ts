import { withoutOverflow } from '../types/float.js';

/** The means of pairs (y, x), and the sums of products of their deviations from those. */
export interface Moments {
  readonly count: number;
  readonly meanY: number;
  readonly meanX: number;
  readonly yy: number;
  readonly xx: number;
  readonly xy: number;
}

/** Moments are kept as this many doubles of an array, in the order of their fields, and start as zeros. */
export const MOMENT_DOUBLES = 6;

/** The moments that start at `at`. */
export function readMoments(doubles: Float64Array, at: number): Moments {
  return {
    count: doubles[at],
    meanY: doubles[at + 1],
    meanX: doubles[at + 2],
    yy: doubles[at + 3],
    xx: doubles[at + 4],
    xy: doubles[at + 5],
  };
}

/** Adds `weight` pairs (y, x), as Welford did so that nothing large cancels. */
export function addToMoments(doubles: Float64Array, at: number, y: number, x: number, weight: number): void {
  const count = (doubles[at] += weight);
  const deviationY = (y - doubles[at + 1]) * weight;
  const deviationX = (x - doubles[at + 2]) * weight;
  // The first mean is taken as it is, so that equal values have a spread of exactly 0.
  const restY = y - (doubles[at + 1] = count === weight ? y : doubles[at + 1] + deviationY / count);
  const restX = x - (doubles[at + 2] = count === weight ? x : doubles[at + 2] + deviationX / count);
  doubles[at + 3] = withoutOverflow(doubles[at + 3] + deviationY * restY, doubles[at + 3], y);
  doubles[at + 4] = withoutOverflow(doubles[at + 4] + deviationX * restX, doubles[at + 4], x);
  doubles[at + 5] += deviationX * restY;
}

/** Adds the moments of other pairs: the spread between the two parts, and that within the new one. */
export function mergeMoments(doubles: Float64Array, at: number, { count, meanY, meanX, yy, xx, xy }: Moments): void {
  if (count === 0) return;
  addToMoments(doubles, at, meanY, meanX, count);
  doubles[at + 3] = withoutOverflow(doubles[at + 3] + yy, doubles[at + 3], yy);
  doubles[at + 4] = withoutOverflow(doubles[at + 4] + xx, doubles[at + 4], xx);
  doubles[at + 5] += xy;
}
