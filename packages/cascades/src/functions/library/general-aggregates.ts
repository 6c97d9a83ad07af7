import { cast } from '../../scalar/conversion.js';
import type { Scalar } from '../../scalar/scalar.js';
import { asDecimalType, scaleOf } from '../../types/coercion.js';
import { type DataType, decimal, MAX_DECIMAL_PRECISION } from '../../types/data-type.js';
import { withoutOverflow } from '../../types/float.js';
import { addIntegers, rangeCheck } from '../../types/integer.js';
import { addIntervals } from '../../types/interval.js';
import { comparatorFor } from '../../types/order.js';
import type { Integer, Operation, Value } from '../../types/value.js';
import type { AccumulatedOverload, Accumulator, AggregateFunction, ComposedOverload } from '../definition.js';
import type { Parameter, Returns } from '../signature.js';
import { INTEGER_KINDS } from './arithmetic.js';
import { bitAnd, bitOr, bitXor } from './bits.js';
import { withinTextLimit } from './text-limit.js';

/** Starts from the first value and combines each later one with the state. NULL without values. */
function folding(combine: Operation, finish: Operation = (state) => state): () => Accumulator {
  return () => {
    let state: Value = null;
    return {
      add: (value, extra) => {
        state = state === null ? value : combine(state, value, extra);
      },
      result: () => (state === null ? null : finish(state)),
    };
  };
}

export function counting(): Accumulator {
  let count = 0;
  return { add: () => void count++, result: () => count };
}

function widestDecimal([{ type }]: readonly Scalar[]): DataType {
  return decimal(MAX_DECIMAL_PRECISION, scaleOf(type));
}

/** Only the total is checked, so the order of the rows cannot decide whether a sum overflows. */
function exactSum(parameter: Parameter, returns: Returns): AccumulatedOverload {
  return {
    parameters: [parameter],
    returns,
    mergedBy: 'sum',
    accumulate: (_, type) => folding(addIntegers, rangeCheck(type)),
  };
}

function fold(name: string, kind: Parameter & Returns, combine: Operation): AccumulatedOverload {
  return { parameters: [kind], returns: kind, mergedBy: name, accumulate: () => folding(combine) };
}

function extreme(name: string, direction: 1 | -1): AccumulatedOverload {
  const accumulate = (_: unknown, type: DataType): (() => Accumulator) => {
    const order = comparatorFor(type);
    return folding((best, value) => (order(value, best) * direction > 0 ? value : best));
  };
  return { parameters: ['same'], returns: 'same', mergedBy: name, accumulate };
}

function average(parameter: Parameter, returns: Returns): ComposedOverload {
  const compose: ComposedOverload['compose'] = ([value], aggregate, call) => {
    const sum = aggregate('sum', value);
    return call('/', sum.type.kind === 'bigint' ? cast(sum, asDecimalType(sum.type)) : sum, aggregate('count', value));
  };
  return { parameters: [parameter], returns, compose };
}

function ofBooleans(name: string): ComposedOverload {
  return { parameters: ['boolean'], returns: 'boolean', compose: ([value], aggregate) => aggregate(name, value) };
}

function bitAggregate(
  name: string,
  word: string,
  result: string,
  combine: (a: Integer, b: Integer) => Integer,
): AggregateFunction {
  return {
    kind: 'aggregate',
    name,
    description: `The bitwise ${word} of the values.`,
    example: [`${name}(x)`, result],
    overloads: INTEGER_KINDS.map((kind) => fold(name, kind, combine)),
  };
}

function joining(kind: 'text' | 'bytea'): AccumulatedOverload {
  const join = (joined: string, value: string, separator: string | null): string =>
    withinTextLimit(joined + (separator ?? '') + value);
  return { parameters: [kind, kind], returns: kind, accumulate: () => folding(join), keepsValues: true };
}

export const GENERAL_AGGREGATES: readonly AggregateFunction[] = [
  {
    kind: 'aggregate',
    name: 'count',
    description: 'The number of values that are not NULL; `count(*)` is the number of rows.',
    example: ['count(*)', '4'],
    overloads: [
      { parameters: [], returns: 'bigint', mergedBy: 'sum', accumulate: () => counting },
      { parameters: ['any'], returns: 'bigint', mergedBy: 'sum', accumulate: () => counting },
    ],
  },
  {
    kind: 'aggregate',
    name: 'sum',
    description: 'The total. That of a BIGINT or DECIMAL has 38 digits.',
    example: ['sum(x)', '9'],
    overloads: [
      exactSum('integer', 'bigint'),
      exactSum('smallint', 'bigint'),
      exactSum('bigint', widestDecimal),
      exactSum('decimal', widestDecimal),
      fold('sum', 'double', (a: number, b: number) => withoutOverflow(a + b, a, b)),
      fold('sum', 'interval', addIntervals),
    ],
  },
  {
    kind: 'aggregate',
    name: 'avg',
    description: 'The mean.',
    example: ['avg(x)', '2.25'],
    overloads: [
      ...INTEGER_KINDS.map((kind) => average(kind, 'double')),
      average('decimal', 'double'),
      average('double', 'double'),
      average('interval', 'interval'),
    ],
  },
  {
    kind: 'aggregate',
    name: 'min',
    description: 'The smallest value.',
    example: ['min(x)', '1'],
    ignoresRepeats: true,
    overloads: [extreme('min', -1)],
  },
  {
    kind: 'aggregate',
    name: 'max',
    description: 'The largest value.',
    example: ['max(x)', '4'],
    ignoresRepeats: true,
    overloads: [extreme('max', 1)],
  },
  {
    kind: 'aggregate',
    name: 'any_value',
    description: 'One of the values that are not NULL.',
    example: ['any_value(x) > 0', 't'],
    ignoresRepeats: true,
    overloads: [fold('any_value', 'same', (first) => first)],
  },
  {
    kind: 'aggregate',
    name: 'bool_and',
    aliases: ['every'],
    description: 'Whether all values are true.',
    example: ['bool_and(x > 1)', 'f'],
    ignoresRepeats: true,
    overloads: [ofBooleans('min')],
  },
  {
    kind: 'aggregate',
    name: 'bool_or',
    description: 'Whether any value is true.',
    example: ['bool_or(x > 1)', 't'],
    ignoresRepeats: true,
    overloads: [ofBooleans('max')],
  },
  bitAggregate('bit_and', 'AND', '0', bitAnd),
  bitAggregate('bit_or', 'OR', '7', bitOr),
  bitAggregate('bit_xor', 'exclusive OR', '5', bitXor),
  {
    kind: 'aggregate',
    name: 'string_agg',
    description: 'The values joined, with the separator before each but the first.',
    example: ["string_agg(x::text, ',' ORDER BY x DESC)", '4,2,2,1'],
    seesLaterNulls: true,
    overloads: [joining('text'), joining('bytea')],
  },
];
