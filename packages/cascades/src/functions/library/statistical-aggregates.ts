import { constant } from '../../scalar/constant.js';
import { cast } from '../../scalar/conversion.js';
import { asDecimalType, scaleOf } from '../../types/coercion.js';
import { DOUBLE, INTEGER } from '../../types/data-type.js';
import { nearestQuotient, shiftDecimal } from '../../types/decimal.js';
import { multiplyIntegers, subtractIntegers } from '../../types/integer.js';
import type { Value } from '../../types/value.js';
import {
  type AccumulatedOverload,
  type Accumulator,
  type AggregateFunction,
  type ComposedOverload,
  type FunctionDefinition,
  type ScalarFunction,
  typedOverload,
} from '../definition.js';
import { addToMoments, MOMENT_DOUBLES, type Moments, readMoments } from '../moments.js';
import type { Parameter } from '../signature.js';
import { counting } from './general-aggregates.js';

/** The squares of numbers this short can be summed exactly over a hundred million rows of the largest. */
const MAX_SQUARED_PRECISION = 15;

type Statistic = (moments: Moments) => Value;

function ofMoments(parameters: readonly Parameter[], ofSome: Statistic): AccumulatedOverload {
  const statistic: Statistic = (moments) => (moments.count === 0 ? null : ofSome(moments));
  const create = (): Accumulator => {
    const doubles = new Float64Array(MOMENT_DOUBLES);
    return {
      add: (y, x = y) => addToMoments(doubles, 0, Number(y), Number(x), 1),
      result: () => statistic(readMoments(doubles, 0)),
    };
  };
  return { parameters, returns: 'double', accumulate: () => create, statistic };
}

const VARIANCE_OF_SUMS: ScalarFunction = {
  name: 'variance_of_sums',
  description: 'The variance, from the count, the sum, the sum of squares and the degrees of freedom that are lost.',
  overloads: [
    typedOverload(
      ['bigint', 'decimal', 'decimal', 'integer'],
      'double',
      ([, , squaresType]) =>
        (count, sum, squares, lost) => {
          if (count <= lost) return null;
          const spread = subtractIntegers(multiplyIntegers(count, squares), multiplyIntegers(sum, sum));
          return nearestQuotient(
            spread,
            shiftDecimal(multiplyIntegers(count, subtractIntegers(count, lost)), scaleOf(squaresType)),
          );
        },
    ),
  ],
};

const EXACT_KINDS = ['integer', 'bigint', 'smallint', 'decimal'] as const;

/** `lost` is 1 for a sample and 0 for a population. Short exact numbers use exact sums, which can be split. */
function variance(name: string, lost: number): AggregateFunction['overloads'] {
  const compose: ComposedOverload['compose'] = ([given], aggregate, call) => {
    const type = asDecimalType(given.type);
    if (type.precision > MAX_SQUARED_PRECISION) return aggregate(name, cast(given, DOUBLE));
    const value = cast(given, type);
    return call(
      'variance_of_sums',
      aggregate('count', given),
      aggregate('sum', value),
      aggregate('sum', call('*', value, value)),
      constant(lost, INTEGER),
    );
  };
  return [
    ...EXACT_KINDS.map((kind): ComposedOverload => ({ parameters: [kind], returns: 'double', compose })),
    ofMoments(['double'], ({ count, xx }) => (count > lost ? xx / (count - lost) : null)),
  ];
}

function rootOf(name: string): AggregateFunction['overloads'] {
  const compose: ComposedOverload['compose'] = ([value], aggregate, call) => call('sqrt', aggregate(name, value));
  return [...EXACT_KINDS, 'double' as const].map((kind) => ({ parameters: [kind], returns: 'double', compose }));
}

function ofOne(
  name: string,
  description: string,
  result: string,
  overloads: AggregateFunction['overloads'],
): AggregateFunction {
  return { kind: 'aggregate', name, description, example: [`round(${name}(x), 4)`, result], overloads };
}

function ofPairs(name: string, description: string, result: string, statistic: Statistic): AggregateFunction {
  return {
    kind: 'aggregate',
    name,
    description,
    example: [`round(${name}(2 * x + 1, x), 4)`, result],
    overloads: [ofMoments(['double', 'double'], statistic)],
  };
}

export const STATISTICAL_AGGREGATES: readonly FunctionDefinition[] = [
  VARIANCE_OF_SUMS,
  { ...ofOne('var_samp', 'The sample variance.', '1.5833', variance('var_samp', 1)), aliases: ['variance'] },
  ofOne('var_pop', 'The population variance.', '1.1875', variance('var_pop', 0)),
  { ...ofOne('stddev_samp', 'The sample standard deviation.', '1.2583', rootOf('var_samp')), aliases: ['stddev'] },
  ofOne('stddev_pop', 'The population standard deviation.', '1.0897', rootOf('var_pop')),
  ofPairs('covar_samp', 'The sample covariance.', '3.1667', ({ count, xy }) => (count > 1 ? xy / (count - 1) : null)),
  ofPairs('covar_pop', 'The population covariance.', '2.375', ({ count, xy }) => xy / count),
  ofPairs('corr', 'The correlation coefficient.', '1', ({ xx, yy, xy }) =>
    xx === 0 || yy === 0 ? null : xy / Math.sqrt(xx * yy),
  ),
  ofPairs('regr_slope', 'The slope of the least-squares line through the pairs (y, x).', '2', ({ xx, xy }) =>
    xx === 0 ? null : xy / xx,
  ),
  ofPairs('regr_intercept', 'The y at which that line crosses x = 0.', '1', ({ xx, xy, meanX, meanY }) =>
    xx === 0 ? null : meanY - (meanX * xy) / xx,
  ),
  ofPairs('regr_r2', 'The square of the correlation coefficient.', '1', ({ xx, yy, xy }) =>
    xx === 0 ? null : yy === 0 ? 1 : (xy * xy) / (xx * yy),
  ),
  ofPairs('regr_avgx', 'The mean of x.', '2.25', ({ meanX }) => meanX),
  ofPairs('regr_avgy', 'The mean of y.', '5.5', ({ meanY }) => meanY),
  ofPairs('regr_sxx', 'The sum of the squared deviations of x.', '4.75', ({ xx }) => xx),
  ofPairs('regr_syy', 'The sum of the squared deviations of y.', '19', ({ yy }) => yy),
  ofPairs('regr_sxy', 'The sum of the products of the deviations.', '9.5', ({ xy }) => xy),
  {
    kind: 'aggregate',
    name: 'regr_count',
    description: 'The number of pairs without a NULL.',
    example: ['regr_count(nullif(x, 1), x)', '3'],
    overloads: [{ parameters: ['double', 'double'], returns: 'bigint', mergedBy: 'sum', accumulate: () => counting }],
  },
];
