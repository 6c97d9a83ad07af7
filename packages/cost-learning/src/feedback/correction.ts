import type { Neighbour, SimilarityModel } from './models.js';
import { nearestNeighbours } from './neighbours.js';
import type { Example } from './observation.js';
import type { ExampleObservation } from './predicate-cache.js';
import { rowsOfPeers } from './sparse-samples.js';

/** How far the statistics tend to be off, with and without what they can only guess at. */
const GUESSED_VARIANCE = 4;
const HISTOGRAM_VARIANCE = 0.5;
/** A sample this uncertain rests on a few hits at most. */
const SPARSE_VARIANCE = 0.2;
/** The variance of a prediction, for each unit of distance to the nearest neighbour, were the neighbours to agree. */
const VARIANCE_A_DISTANCE = 0.02;
/** How much of the change from leaving out the nearest neighbour counts as doubt. */
const DISAGREEMENT_SHARE = 0.25;
/** How fast two steps cease to share sampled rows as their distance grows. */
const OVERLAP_DECAY = 1;
/** Neighbours with less of a say than this are not heard. */
const MIN_WEIGHT = 0.1;
/** Bounds the time of a search for neighbours. */
const SEARCHED_EXAMPLES = 128;

/** The logarithm of a step's rows, as one source sees it. */
interface Belief {
  readonly mean: number;
  readonly variance: number;
}

/** Gives up to so many of the latest examples of a step's shape that have not expired. */
export type Examples = (count: number) => readonly ExampleObservation[];

/** What neighbours say. It is as uncertain as they are far, small or at odds. */
function beliefOf(
  neighbours: readonly Neighbour[],
  anchor: number,
  model: SimilarityModel,
  varianceAt: (distance: number) => number,
): Belief | undefined {
  if (neighbours.length === 0) return undefined;
  const value = model(neighbours);
  const [{ distance, rows }] = neighbours;
  const disagreement = neighbours.length > 1 ? (model(neighbours.slice(1)) - value) ** 2 : 0;
  return {
    mean: anchor + value,
    variance: varianceAt(distance) + DISAGREEMENT_SHARE * disagreement + 0.25 / (rows + 0.1),
  };
}

/** Weighs two beliefs by their certainty. It gives the first itself if the second adds nothing. */
function blend(first: Belief, second: Belief | undefined): Belief {
  const weight = second ? first.variance / (first.variance + second.variance) : 0;
  if (!second || !(weight >= MIN_WEIGHT) || !Number.isFinite(second.mean)) return first;
  return { mean: first.mean + weight * (second.mean - first.mean), variance: (1 - weight) * first.variance };
}

/** From how far the histograms were off for the neighbours. */
function againstHistograms(step: Example, examples: Examples, model: SimilarityModel): Belief | undefined {
  const neighbours = nearestNeighbours(examples(SEARCHED_EXAMPLES), step, ({ anchor }) => anchor);
  return beliefOf(neighbours, step.anchor, model, (distance) => VARIANCE_A_DISTANCE * distance);
}

/** The rows of a step that was not sampled, or undefined if its neighbours add nothing to the statistics. */
export function correctStatistics(
  step: Example,
  { rows, isJoin }: { readonly rows: number; readonly isJoin: boolean },
  examples: Examples,
  model: SimilarityModel,
): number | undefined {
  const learned = againstHistograms(step, examples, model);
  if (!learned) return undefined;
  const mean = Math.log(Math.max(rows, 1));
  // A guess at a condition with a constant may be off by any amount.
  const doubt = step.constants.length > 0 ? GUESSED_VARIANCE + (mean - learned.mean) ** 2 : undefined;
  const base = { mean, variance: doubt ?? (isJoin ? GUESSED_VARIANCE : HISTOGRAM_VARIANCE) };
  return rowsIfChanged(blend(base, learned), base);
}

/**
 * The rows of a step that was sampled, or undefined if its neighbours add nothing. Similar steps share sampled rows,
 * and so they share errors. Along a constant, the neighbours' true rows also trace a curve that is smoother than a sample.
 */
export function correctSample(
  step: Example,
  variance: number,
  examples: Examples,
  model: SimilarityModel,
): number | undefined {
  const anchorOf = ({ sampled }: Example): number => Math.max(sampled ?? 0, 0);
  const base = { mean: anchorOf(step), variance };
  const typical = variance > SPARSE_VARIANCE ? rowsOfPeers(examples(Infinity), step.sampled ?? 0) : undefined;
  let belief = typical === undefined ? base : { mean: Math.log(typical), variance };
  const sampled = examples(SEARCHED_EXAMPLES).filter(({ example }) => example.sampled !== null);
  const unshared = (distance: number): number => variance * Math.expm1(OVERLAP_DECAY * distance);
  belief = blend(belief, beliefOf(nearestNeighbours(sampled, step, anchorOf), base.mean, model, unshared));
  if (step.constants.length > 0) belief = blend(belief, againstHistograms(step, examples, model));
  return rowsIfChanged(belief, base);
}

function rowsIfChanged(belief: Belief, base: Belief): number | undefined {
  const rows = Math.exp(belief.mean);
  return belief !== base && Number.isFinite(rows) ? rows : undefined;
}
