import type { CostStep } from '../cost/cost-model.js';
import { PlanisphereError } from '../errors.js';
import type { Choice } from '../search/choice.js';
import type { PlanRanking } from '../search/plan-ranking.js';
import type { PlanNode } from './physical-plan.js';
import type { Plan } from './plan.js';

/** Extra random bits, which make the bias of taking a remainder too small to observe. */
const SPARE_BITS = 64n;

/** Every plan that a query's memo holds. They all give the same rows. */
export class PlanSpace implements Iterable<Plan> {
  /** The cheapest, as `optimize` gives it. */
  readonly best: Plan;
  readonly count: bigint;
  private readonly choices = new WeakMap<Plan, Choice>();

  constructor(
    cheapest: Choice,
    private readonly ranking: PlanRanking,
    private readonly extract: (choice: Choice) => Plan,
  ) {
    this.best = this.planOf(cheapest);
    this.count = ranking.count;
  }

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

  /** What a cost model is shown for the nodes of one of this space's plans, so that any model can price that plan. */
  stepsOf(plan: Plan): Map<PlanNode, CostStep> {
    const root = this.choices.get(plan);
    if (!root) throw new PlanisphereError('INVALID_ARGUMENT', 'the plan does not come from this space');
    const steps = new Map<PlanNode, CostStep>();
    const visit = ({ expression, inputs }: Choice, node: PlanNode): void => {
      steps.set(node, expression);
      // A projection that only computes an operator's keys is priced as part of that operator.
      const isProjected = expression.computedInputs.length > 0;
      node.children.forEach((child, position) => visit(inputs[position], isProjected ? child.children[0] : child));
    };
    visit(root, plan.root);
    return steps;
  }

  private planAt(rank: bigint): Plan {
    return this.planOf(this.ranking.at(rank));
  }

  private planOf(choice: Choice): Plan {
    const plan = this.extract(choice);
    this.choices.set(plan, choice);
    return plan;
  }
}

/** One step of SplitMix64. */
function scramble(state: bigint): bigint {
  let mixed = BigInt.asUintN(64, state + 0x9e3779b97f4a7c15n);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 30n)) * 0xbf58476d1ce4e5b9n);
  mixed = BigInt.asUintN(64, (mixed ^ (mixed >> 27n)) * 0x94d049bb133111ebn);
  return mixed ^ (mixed >> 31n);
}
