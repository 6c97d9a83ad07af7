import type { Neighbour, SimilarityModel } from './models.js';

/** The variance of a prediction, for each unit of distance to the nearest neighbour, were the neighbours to agree. */
const VARIANCE_A_DISTANCE = 0.05;
/** How fast two steps cease to share sampled rows as their distance grows. */
const OVERLAP_DECAY = 2;

/** The logarithm of a step's rows, as one source sees it. */
export interface Belief {
  readonly mean: number;
  readonly variance: number;
}

/**
 * What neighbours say of a step whose own anchor is given. It is as uncertain as they are far, small or at odds.
 * An anchor from samples has its own variance, of which neighbours explain the part that comes from rows they share.
 */
export function beliefOf(
  neighbours: readonly Neighbour[],
  anchor: number,
  model: SimilarityModel,
  anchorVariance?: number,
): Belief {
  const value = model(neighbours);
  const [{ distance, rows }] = neighbours;
  const disagreement = neighbours.length > 1 ? (model(neighbours.slice(1)) - value) ** 2 : 0;
  const unshared =
    anchorVariance === undefined
      ? VARIANCE_A_DISTANCE * distance
      : anchorVariance * Math.expm1(OVERLAP_DECAY * distance);
  return { mean: Math.max(anchor, 0) + value, variance: unshared + disagreement + 0.25 / (rows + 0.1) };
}

/** The weight that the second of two beliefs deserves, from 0 to 1. A first that is only a guess may be off by any amount. */
export function weightOf(first: Belief, second: Belief, isGuess: boolean): number {
  const variance = first.variance + (isGuess ? (first.mean - second.mean) ** 2 : 0);
  return variance / (variance + second.variance);
}
