import { type CostModel, OPTIONAL_REWRITES, OPTIONAL_SEARCH_RULES } from '@planisphere/cascades';
import type { DatabaseOptions } from '@planisphere/database';
import type { Dice } from './generator/dice.js';

/** One way to run queries, as plain JSON. None of it may change an answer. */
export interface Configuration {
  readonly options: DatabaseOptions;
  /** Replaces the cost model with arbitrary costs. */
  readonly costSeed: number | undefined;
  /** Also runs a plan sampled from each query's memo. */
  readonly planSeed: number | undefined;
}

export function configuration(dice: Dice, hasLargeTable: boolean): Configuration {
  const disabledShare = dice.pick([0, 0, 0, 0.1, 0.5, 1]);
  const seed = (probability: number): number | undefined =>
    dice.chance(probability) ? dice.between(1, 1e6) : undefined;
  return {
    options: {
      threads: dice.pick([1, 2]),
      partitions: dice.pick([1, 1, 1, 3, 4]),
      cellRows: dice.pick(hasLargeTable ? [undefined, 700, 4096] : [undefined, 1, 3, 7]),
      inlineWork: dice.pick([undefined, 0]),
      reachableBytes: dice.pick([undefined, undefined, undefined, 0]),
      diskPartitions: dice.pick([0, 0, 0, 0, 0, 0, 0, 4]),
      budget: dice.pick([undefined, undefined, undefined, 0]),
      disabledRules: [...OPTIONAL_REWRITES, ...OPTIONAL_SEARCH_RULES].filter(() => dice.chance(disabledShare)),
    },
    costSeed: seed(0.25),
    planSeed: seed(0.3),
  };
}

export function optionsOf({ options, costSeed }: Configuration): DatabaseOptions {
  return costSeed === undefined ? options : { ...options, costModel: arbitraryCosts(costSeed) };
}

function arbitraryCosts(seed: number): CostModel {
  return ({ operator, inputs, output }) => {
    const traits = [operator.length, operator.charCodeAt(1), output.rows, ...inputs.map(({ rows }) => rows)];
    return Math.abs(Math.sin(traits.reduce((mixed, trait) => (mixed * 31 + trait) % 1e6, seed)));
  };
}
