import type { DatabaseOptions } from '@planisphere/database';
import type { Dice } from './generator/dice.js';

/** One way to run queries. None of it may change an answer. */
export interface Configuration {
  readonly options: DatabaseOptions;
}

export function configuration(dice: Dice, hasLargeTable: boolean): Configuration {
  return {
    options: {
      threads: dice.pick([1, 2]),
      partitions: dice.pick([1, 1, 1, 3, 4]),
      cellRows: dice.pick(hasLargeTable ? [undefined, 700, 4096] : [undefined, 1, 3, 7]),
      inlineWork: dice.pick([undefined, undefined, 0]),
    },
  };
}
