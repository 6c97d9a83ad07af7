import { invalidArgument } from '../../types/failures.js';
import { addIntervals, negateInterval, scaleInterval } from '../../types/interval.js';
import { comparatorFor } from '../../types/order.js';
import type { Interval, Operation, Value } from '../../types/value.js';
import type { AccumulatedOverload, AggregateFunction } from '../definition.js';
import type { Parameter, Returns } from '../signature.js';

/** Picks the result from values in the order that was asked for. */
type Pick = (sorted: readonly Value[] | Float64Array, fraction: number, order: Operation<number>) => Value;

const MIN_TYPED_SORT = 32;

interface Row {
  readonly value: Value;
  readonly fraction: number;
  readonly descending: boolean;
}

/** What each way of calling one of these aggregates makes of its arguments. */
const withFraction: Operation<Row> = (fraction: number, value: Value, descending: boolean) => ({
  value,
  fraction,
  descending,
});
const withOrder: Operation<Row> = (value: Value, descending: boolean) => ({ value, fraction: 0, descending });
const middle: Operation<Row> = (value) => ({ value, fraction: 0.5, descending: false });

function sorting(
  parameters: readonly Parameter[],
  returns: Returns,
  read: Operation<Row>,
  pick: Pick,
): AccumulatedOverload {
  const accumulate: AccumulatedOverload['accumulate'] = (_, type) => () => {
    const order = comparatorFor(type);
    const values: Value[] = [];
    let last: Row | undefined;
    return {
      add: (...args) => void values.push((last = read(...args)).value),
      result: () => {
        if (last === undefined) return null;
        const { fraction, descending } = last;
        if (!(fraction >= 0 && fraction <= 1))
          throw invalidArgument(`the percentile ${fraction} is not between 0 and 1`);
        // A typed array sorts numbers as SQL does, with NaN last, and many times as fast as a comparator would.
        const areNumbers = values.length > MIN_TYPED_SORT && values.every((value) => typeof value === 'number');
        const sorted = areNumbers ? new Float64Array(values).sort() : values.sort(order);
        return pick(descending ? sorted.reverse() : sorted, fraction, order);
      },
    };
  };
  return { parameters, returns, accumulate, keepsValues: true };
}

function interpolating(between: Operation): Pick {
  return (sorted, fraction) => {
    const position = fraction * (sorted.length - 1);
    const below = Math.floor(position);
    return position === below ? sorted[below] : between(sorted[below], sorted[below + 1], position - below);
  };
}

const betweenNumbers = interpolating((low: number, high: number, share: number) => low + share * (high - low));
const betweenIntervals = interpolating((low: Interval, high: Interval, share: number) =>
  addIntervals(
    low,
    scaleInterval(addIntervals(high, negateInterval(low)), (part) => part * share),
  ),
);

const firstAtFraction: Pick = (sorted, fraction) => sorted[Math.max(0, Math.ceil(fraction * sorted.length) - 1)];

const mostFrequent: Pick = (sorted, _, order) => {
  let [best, bestCount, runStart] = [sorted[0], 0, 0];
  sorted.forEach((value, i) => {
    if (order(value, sorted[runStart]) !== 0) runStart = i;
    if (i - runStart >= bestCount) [best, bestCount] = [sorted[runStart], i - runStart + 1];
  });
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
