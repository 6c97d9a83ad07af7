import { PlanisphereError } from '../errors.js';
import calibrated from './default-weights.json' with { type: 'json' };

/** What the default cost model charges: nanoseconds for each row, on one thread. */
export interface CostWeights {
  /** Not for each row: compiling and starting the pipeline that ends in an operator which holds rows. */
  readonly pipeline: number;
  readonly scanCondition: number;
  readonly scanColumn: number;
  readonly indexLookup: number;
  readonly indexedRow: number;
  readonly expression: number;
  readonly outputColumn: number;
  readonly heldColumn: number;
  readonly hashBuild: number;
  readonly hashProbe: number;
  /** On top of a build or a probe, for each key of a join that has several. */
  readonly compositeKey: number;
  /** Testing a probe row against the filter made from the build side's keys. */
  readonly filteredProbe: number;
  /** Each match of a probe row after its first. */
  readonly chainedRow: number;
  /** On top of a build, a probe, a chained row and a group's lookup, once the table is far larger than the cache. */
  readonly buildMiss: number;
  readonly probeMiss: number;
  readonly chainMiss: number;
  readonly groupMiss: number;
  readonly mergeBuild: number;
  readonly mergeProbe: number;
  readonly rangeProbe: number;
  readonly comparedPair: number;
  readonly aggregateRow: number;
  readonly textKey: number;
  readonly newGroup: number;
  readonly clusteredGroup: number;
  /** For each key and aggregate of a new group. */
  readonly groupColumn: number;
  readonly sortRow: number;
  /** For each byte of a sorted row, which is fetched out of order. */
  readonly sortByte: number;
  readonly topRow: number;
  readonly exchangeRow: number;
  readonly exchangeByte: number;
}

/** The weights that ship. `planisphere calibrate --out` writes a file that can replace theirs. */
export const DEFAULT_WEIGHTS: CostWeights = Object.freeze(calibrated.weights);

/** The name of one weight. */
export type WeightName = keyof CostWeights;

function isWeightName(name: string): name is WeightName {
  return Object.hasOwn(DEFAULT_WEIGHTS, name);
}

/** The names of all the weights. */
export const WEIGHT_NAMES: readonly WeightName[] = Object.keys(DEFAULT_WEIGHTS).filter(isWeightName);

/** Checks weights that may come from a file, and gives those that are left out their defaults. */
export function completeWeights(weights: Partial<CostWeights>): CostWeights {
  for (const [name, weight] of Object.entries(weights)) {
    if (!isWeightName(name)) {
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `no weight is named "${name}"; they are ${WEIGHT_NAMES.join(', ')}`,
      );
    }
    if (!Number.isFinite(weight) || weight < 0) {
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `the weight ${name} must be finite and not negative, not ${weight}`,
      );
    }
  }
  return { ...DEFAULT_WEIGHTS, ...weights };
}
