import { scaleOf } from '../../types/coercion.js';
import { BIGINT, decimal, MAX_DECIMAL_PRECISION } from '../../types/data-type.js';
import { invalidArgument } from '../../types/failures.js';
import { addIntegers, divideIntegers, multiplyIntegers, rangeCheck, subtractIntegers } from '../../types/integer.js';
import { intervalLength } from '../../types/interval.js';
import { addInterval } from '../../types/timestamp.js';
import type { Integer, Interval } from '../../types/value.js';
import { overload, type ScalarFunction, typedOverload } from '../definition.js';
import { INTEGER_KINDS, TIMESTAMP_KINDS, toSameScale } from './arithmetic.js';

const checkCount = rangeCheck(BIGINT);

function directionOf(step: Integer): number {
  if (step === 0) throw invalidArgument('the step of a series cannot be zero');
  return step > 0 ? 1 : -1;
}

function countSteps(start: Integer, stop: Integer, step: Integer): Integer {
  const isEmpty = directionOf(step) > 0 ? start > stop : start < stop;
  return isEmpty ? 0 : checkCount(addIntegers(divideIntegers(subtractIntegers(stop, start), step), 1));
}

function valueAt(start: Integer, step: Integer, index: Integer): Integer {
  return addIntegers(start, multiplyIntegers(step, index));
}

/** Months differ in length, and each step starts where the last one ended, so steps of months are walked. */
function countTimestamps(start: Integer, stop: Integer, step: Interval): Integer {
  if (step.months === 0) return countSteps(start, stop, intervalLength(step));
  const isAscending = directionOf(intervalLength(step)) > 0;
  let count = 0;
  for (let value = start; isAscending ? value <= stop : value >= stop; count++) {
    const next = addInterval(value, step);
    if (isAscending ? next <= value : next >= value)
      throw invalidArgument('the step of a series must keep one direction');
    value = next;
  }
  return count;
}

/** Goes on from the last value when it can, because a series is read in order. */
function timestampWalker(): (start: Integer, step: Interval, index: Integer) => Integer {
  let walk: { start: Integer; step: Interval; index: number; value: Integer } | undefined;
  return (start, step, index) => {
    if (step.months === 0) return valueAt(start, intervalLength(step), index);
    const isSameStep =
      walk?.step.months === step.months && walk.step.days === step.days && walk.step.micros === step.micros;
    if (walk?.start !== start || !isSameStep || walk.index > index) walk = { start, step, index: 0, value: start };
    for (; walk.index < index; walk.index++) walk.value = addInterval(walk.value, step);
    return walk.value;
  };
}

export const SERIES_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'series_count',
    description: 'How many values generate_series gives for a start, a stop and a step.',
    mayFail: true,
    overloads: [
      ...INTEGER_KINDS.map((kind) => overload([kind, kind, kind], 'bigint', countSteps)),
      { ...overload(['decimal', 'decimal', 'decimal'], 'bigint', countSteps), prepare: toSameScale },
      ...TIMESTAMP_KINDS.map((kind) => overload([kind, kind, 'interval'], 'bigint', countTimestamps)),
    ],
  },
  {
    name: 'series_value',
    description:
      "The value of generate_series for a start, a step and an index from 0 that is below the series' count.",
    overloads: [
      {
        ...overload(
          ['decimal', 'decimal', 'bigint'],
          ([{ type }]) => decimal(MAX_DECIMAL_PRECISION, scaleOf(type)),
          valueAt,
        ),
        prepare: ([start, step, index]) => [...toSameScale([start, step]), index],
      },
      ...TIMESTAMP_KINDS.map((kind) => typedOverload([kind, 'interval', 'bigint'], kind, timestampWalker)),
    ],
  },
];
