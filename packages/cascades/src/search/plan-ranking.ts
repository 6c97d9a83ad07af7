import { PlanisphereError } from '../errors.js';
import type { Choice } from './choice.js';
import type { PhysicalExpression } from './physical-expression.js';
import type { Search, Winner } from './search.js';

/** An expression that meets a goal, with the number of plans that have it at their root. */
interface Option {
  readonly expression: PhysicalExpression;
  readonly inputs: readonly Options[];
  readonly count: bigint;
}

interface Options {
  readonly all: readonly Option[];
  readonly count: bigint;
}

/** Numbers the plans of a memo without listing them (Waas and Galindo-Legaria, SIGMOD 2000). */
export class PlanRanking {
  private readonly optionsOfGoal = new Map<Winner, Options>();
  private readonly search: Search;
  private readonly root: Options;

  constructor(root: Winner) {
    this.search = root.search;
    this.root = this.optionsOf(root);
  }

  get count(): bigint {
    return this.root.count;
  }

  at(rank: bigint): Choice {
    return this.choose(this.root, rank);
  }

  private optionsOf(winner: Winner): Options {
    const known = this.optionsOfGoal.get(winner);
    if (known) return known;
    const all = this.search.alternatives(winner).map((expression) => this.toOption(expression));
    const options = { all, count: all.reduce((sum, option) => sum + option.count, 0n) };
    this.optionsOfGoal.set(winner, options);
    return options;
  }

  private toOption(expression: PhysicalExpression): Option {
    const inputs = this.search.inputWinners(expression).map((winner) => this.optionsOf(winner));
    return { expression, inputs, count: inputs.reduce((product, input) => product * input.count, 1n) };
  }

  private choose({ all }: Options, rank: bigint): Choice {
    let rest = rank;
    for (const option of all) {
      if (rest < option.count) return this.chooseInputs(option, rest);
      rest -= option.count;
    }
    throw new PlanisphereError('INTERNAL', 'a rank is past the last plan');
  }

  /** The rank is a number with one digit for each input. */
  private chooseInputs({ expression, inputs: options }: Option, rank: bigint): Choice {
    let rest = rank;
    const inputs = options.map((input) => {
      const digit = rest % input.count;
      rest /= input.count;
      return this.choose(input, digit);
    });
    const [first] = this.search.inputWinners(expression);
    const costs = inputs.map(({ cost }, position) => (position === 0 ? first.costBeneath(expression, cost) : cost));
    return { expression, inputs, cost: costs.reduce((sum, cost) => sum + cost, this.search.price(expression)) };
  }
}
