import { invalidArgument } from '../../types/failures.js';
import { addIntervals, negateInterval, scaleInterval } from '../../types/interval.js';
import { comparatorFor } from '../../types/order.js';
import type { Interval, Operation, Value } from '../../types/value.js';
import type { AccumulatedOverload, AggregateFunction, Ranked, Ranking } from '../definition.js';
import type { Parameter, Returns } from '../signature.js';

/** Picks the result from `count` values, which `at` gives in the order that was asked for. */
type Pick = (at: (rank: number) => Value, count: number, fraction: number, order: Operation<number>) => Value;

const MIN_TYPED_SORT = 32;

/** Which argument is which, in a way of calling these aggregates. */
interface Positions {
  readonly value: number;
  readonly fraction?: number;
  readonly descending?: number;
}

const withFraction: Positions = { fraction: 0, value: 1, descending: 2 };
const withOrder: Positions = { value: 0, descending: 1 };
const middle: Positions = { value: 0 };

function rankingBy(positions: Positions, pick: Pick): Ranking {
  return {
    rankedArgument: positions.value,
    pick: (ranked, args, order) => {
      const fraction = positions.fraction === undefined ? 0.5 : Number(args[positions.fraction]);
      if (!(fraction >= 0 && fraction <= 1)) throw invalidArgument(`the percentile ${fraction} is not between 0 and 1`);
      const descending = positions.descending !== undefined && args[positions.descending];
      const at = (rank: number): Value => ranked.at(descending ? ranked.length - 1 - rank : rank) ?? null;
      return pick(at, ranked.length, fraction, order);
    },
  };
}

/** A typed array sorts numbers as SQL does, with NaN last, and many times as fast as a comparator would. */
function sorted(values: Value[], order: Operation<number>): Ranked {
  const areNumbers = values.length > MIN_TYPED_SORT && values.every((value) => typeof value === 'number');
  return areNumbers ? new Float64Array(values).sort() : values.sort(order);
}

function sorting(
  parameters: readonly Parameter[],
  returns: Returns,
  positions: Positions,
  pick: Pick,
): AccumulatedOverload {
  const ranking = rankingBy(positions, pick);
  const accumulate: AccumulatedOverload['accumulate'] = (_, type) => () => {
    const order = comparatorFor(type);
    const values: Value[] = [];
    let last: Value[] | undefined;
    return {
      add: (...args) => void values.push((last = args)[positions.value]),
      result: () => (last ? ranking.pick(sorted(values, order), last, order) : null),
    };
  };
  return { parameters, returns, accumulate, keepsValues: true, ranking };
}

function interpolating(between: Operation): Pick {
  return (at, count, fraction) => {
    const position = fraction * (count - 1);
    const below = Math.floor(position);
    return position === below ? at(below) : between(at(below), at(below + 1), position - below);
  };
}

const betweenNumbers = interpolating((low: number, high: number, share: number) => low + share * (high - low));
const betweenIntervals = interpolating((low: Interval, high: Interval, share: number) =>
  addIntervals(
    low,
    scaleInterval(addIntervals(high, negateInterval(low)), (part) => part * share),
  ),
);

const firstAtFraction: Pick = (at, count, fraction) => at(Math.max(0, Math.ceil(fraction * count) - 1));

const mostFrequent: Pick = (at, count, _, order) => {
  let best = at(0);
  let bestCount = 0;
  for (let start = 0, end = 1; start < count; start = end++) {
    const value = at(start);
    while (end < count && order(at(end), value) === 0) end++;
    if (end - start > bestCount) [best, bestCount] = [value, end - start];
  }
  return best;
};

export const ORDERED_AGGREGATES: readonly AggregateFunction[] = [
  {
    kind: 'aggregate',
    name: 'percentile_cont',
    description: 'The value at a fraction of the order, interpolated between neighbours.',
    example: ['percentile_cont(0.75) WITHIN GROUP (ORDER BY x)', '2.5'],
    withinGroup: true,
    overloads: [
      sorting(['double', 'double', 'boolean'], 'double', withFraction, betweenNumbers),
      sorting(['double', 'interval', 'boolean'], 'interval', withFraction, betweenIntervals),
    ],
  },
  {
    kind: 'aggregate',
    name: 'percentile_disc',
    description: 'The first value at or past a fraction of the order.',
    example: ['percentile_disc(0.75) WITHIN GROUP (ORDER BY x)', '2'],
    withinGroup: true,
    overloads: [sorting(['double', 'same', 'boolean'], 'same', withFraction, firstAtFraction)],
  },
  {
    kind: 'aggregate',
    name: 'median',
    description: 'The middle value, or the mean of the two in the middle.',
    example: ['median(x)', '2'],
    overloads: [
      sorting(['double'], 'double', middle, betweenNumbers),
      sorting(['interval'], 'interval', middle, betweenIntervals),
    ],
  },
  {
    kind: 'aggregate',
    name: 'mode',
    description: 'The most frequent value; of several, the first in the order.',
    example: ['mode() WITHIN GROUP (ORDER BY x)', '2'],
    withinGroup: true,
    overloads: [sorting(['same', 'boolean'], 'same', withOrder, mostFrequent)],
  },
];
