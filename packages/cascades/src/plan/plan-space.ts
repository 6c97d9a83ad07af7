import { PlanisphereError } from '../errors.js';
import type { Plan } from './plan.js';

/** Extra random bits, which make the bias of taking a remainder too small to observe. */
const SPARE_BITS = 64n;

/** Every plan that a query's memo holds. They all give the same rows. */
export class PlanSpace implements Iterable<Plan> {
  constructor(
    /** The cheapest, as `optimize` gives it. */
    readonly best: Plan,
    readonly count: bigint,
    private readonly planAt: (rank: bigint) => Plan,
  ) {}

  /** The plan with a rank from 0 to `count - 1`. Ranks say nothing about cost. */
  at(rank: bigint | number): Plan {
    const isInteger = typeof rank === 'bigint' || Number.isInteger(rank);
    if (!isInteger || rank < 0 || rank >= this.count) {
      throw new PlanisphereError(
        'INVALID_ARGUMENT',
        `a rank must be an integer from 0 to ${this.count - 1n}, not ${rank}`,
      );
    }
    return this.planAt(BigInt(rank));
  }

  /** A plan drawn uniformly. The same seed gives the same plan. */
  sample(seed: number): Plan {
    if (!Number.isInteger(seed))
      throw new PlanisphereError('INVALID_ARGUMENT', `a seed must be an integer, not ${seed}`);
    let state = BigInt(seed);
    let random = 0n;
    for (let range = 1n; range < this.count << SPARE_BITS; range <<= 64n) {
      state = scramble(state);
      random = (random << 64n) | state;
    }
    return this.planAt(random % this.count);
  }

  *[Symbol.iterator](): Iterator<Plan> {
    for (let rank = 0n; rank < this.count; rank++) yield this.planAt(rank);
  }
}

/** One step of SplitMix64. */
function scramble(state: bigint): bigint {
  let mixed = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 30n)) * 0xbf58476d1ce4e5b9n);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
  return mixed ^ (mixed >> 31n);
}
