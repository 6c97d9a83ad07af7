import { decimalWith, scaleOf, wholeDigitsOf } from '../../types/coercion.js';
import { decimal, INTEGER, MAX_DECIMAL_PRECISION } from '../../types/data-type.js';
import { invalidArgument, outOfRange } from '../../types/failures.js';
import { withinRange, withoutOverflow } from '../../types/float.js';
import {
  absoluteInteger,
  divideFlooring,
  divideIntegers,
  multiplyIntegers,
  remainderOfIntegers,
  subtractIntegers,
} from '../../types/integer.js';
import type { Integer } from '../../types/value.js';
import { overload, type ScalarFunction } from '../definition.js';
import { alignedDecimalOverload, integerOverloads, nonZero, toSameScale } from './arithmetic.js';

const WIDEST_WHOLE = decimal(MAX_DECIMAL_PRECISION, 0);
const LARGEST_FACTORIAL = 33;
const RADIANS_PER_DEGREE = Math.PI / 180;

/** A function of one DOUBLE, which fails where it has no real value. */
function ofDouble(
  name: string,
  description: string,
  example: readonly [string, string],
  compute: (value: number) => number,
): ScalarFunction {
  const run = (value: number): number => {
    const result = compute(value);
    if (Number.isNaN(result) && !Number.isNaN(value)) throw invalidArgument(`${name}(${value}) is undefined`);
    return result;
  };
  return { name, description, example, mayFail: true, overloads: [overload(['double'], 'double', run)] };
}

function positive(value: number): number {
  if (value <= 0) throw invalidArgument(`cannot take the logarithm of ${value === 0 ? 'zero' : 'a negative number'}`);
  return value;
}

function logarithm(base: number, value: number): number {
  const result = Math.log(positive(value)) / nonZero(Math.log(positive(base)));
  return base ** Math.round(result) === value ? Math.round(result) + 0 : result;
}

function power(base: number, exponent: number): number {
  if (base === 1 || (base === -1 && Math.abs(exponent) === Infinity)) return 1;
  if (base === 0 && exponent < 0) throw invalidArgument('zero raised to a negative power is undefined');
  if (base < 0 && Math.abs(exponent % 1) > 0)
    throw invalidArgument('a negative number raised to a fractional power is not a real number');
  // V8's own powers of ten are off by a bit for some exponents.
  if (base === 10 && Number.isSafeInteger(exponent)) return withinRange(Number(`1e${exponent}`), base);
  return withinRange(base ** exponent, base, exponent);
}

function greatestCommonDivisor(a: Integer, b: Integer): Integer {
  return b === 0 ? absoluteInteger(a) : greatestCommonDivisor(b, remainderOfIntegers(a, b));
}

function leastCommonMultiple(a: Integer, b: Integer): Integer {
  return a === 0 ? 0 : absoluteInteger(multiplyIntegers(divideIntegers(a, greatestCommonDivisor(a, b)), b));
}

function factorial(count: Integer): Integer {
  if (count < 0) throw invalidArgument('the factorial of a negative number is undefined');
  if (count > LARGEST_FACTORIAL) throw outOfRange(WIDEST_WHOLE);
  return count === 0 ? 1 : multiplyIntegers(count, factorial(Number(count) - 1));
}

/** `filled` gives the whole buckets that lie between the first bound and the value. */
function widthBucket(count: number, hasWidth: boolean, filled: () => Integer): number {
  if (count <= 0) throw invalidArgument('width_bucket needs a count above zero');
  if (!hasWidth) throw invalidArgument('width_bucket needs a number and two different, finite bounds');
  const bucket = Math.max(0, Math.min(count, Number(filled())) + 1);
  if (bucket !== (bucket | 0)) throw outOfRange(INTEGER);
  return bucket;
}

function bucketOfDouble(value: number, first: number, last: number, count: number): number {
  const hasWidth = first !== last && Number.isFinite(first - last) && !Number.isNaN(value);
  return widthBucket(count, hasWidth, () => Math.floor((count * (value - first)) / (last - first)));
}

function bucketOfDecimal(value: Integer, first: Integer, last: Integer, count: number): number {
  const distance = multiplyIntegers(subtractIntegers(value, first), first < last ? count : -count);
  return widthBucket(count, first !== last, () =>
    divideFlooring(distance, absoluteInteger(subtractIntegers(last, first))),
  );
}

export const MATHEMATICAL_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'sign',
    description: '-1, 0 or 1.',
    example: ['sign(-8.4)', '-1'],
    overloads: [
      overload(
        ['decimal'],
        () => decimal(1, 0),
        (value) => Math.sign(Number(value)),
      ),
      overload(['double'], 'double', (value) => Math.sign(value) || 0),
    ],
  },
  {
    name: 'div',
    description: 'The quotient, cut toward zero.',
    example: ['div(9.5, 2)', '4'],
    mayFail: true,
    overloads: [
      {
        ...overload(
          ['decimal', 'decimal'],
          ([{ type }]) => decimalWith(wholeDigitsOf(type) + scaleOf(type), 0),
          (a, b) => divideIntegers(a, nonZero(b)),
        ),
        prepare: toSameScale,
      },
    ],
  },
  {
    name: 'gcd',
    description: 'The greatest common divisor.',
    example: ['gcd(1071, 462)', '21'],
    mayFail: true,
    overloads: [...integerOverloads(greatestCommonDivisor), alignedDecimalOverload(greatestCommonDivisor, 0)],
  },
  {
    name: 'lcm',
    description: 'The least common multiple.',
    example: ['lcm(4, 6)', '12'],
    mayFail: true,
    overloads: [
      ...integerOverloads(leastCommonMultiple),
      alignedDecimalOverload(leastCommonMultiple, MAX_DECIMAL_PRECISION),
    ],
  },
  {
    name: 'factorial',
    description: `The factorial of a number up to ${LARGEST_FACTORIAL}.`,
    example: ['factorial(5)', '120'],
    mayFail: true,
    overloads: [overload(['bigint'], () => WIDEST_WHOLE, factorial)],
  },
  {
    name: 'power',
    aliases: ['pow', '^'],
    description: 'The first number raised to the second.',
    example: ['2 ^ 10', '1024'],
    mayFail: true,
    overloads: [overload(['double', 'double'], 'double', power)],
  },
  { ...ofDouble('sqrt', 'The square root.', ['sqrt(2.25)', '1.5'], Math.sqrt), aliases: ['|/'] },
  { ...ofDouble('cbrt', 'The cube root.', ['cbrt(-27)', '-3'], Math.cbrt), aliases: ['||/'] },
  ofDouble('exp', 'e raised to a power.', ['exp(0)', '1'], (value) => withinRange(Math.exp(value), value)),
  ofDouble('ln', 'The natural logarithm.', ['ln(1)', '0'], (value) => Math.log(positive(value))),
  {
    name: 'log',
    aliases: ['log10'],
    description: 'The logarithm to base 10, or to the base that comes first.',
    example: ['log(2, 64)', '6'],
    mayFail: true,
    overloads: [
      overload(['double'], 'double', (value) => Math.log10(positive(value))),
      overload(['double', 'double'], 'double', logarithm),
    ],
  },
  ofDouble('log2', 'The logarithm to base 2.', ['log2(8)', '3'], (value) => Math.log2(positive(value))),
  {
    name: 'pi',
    description: 'π.',
    example: ['pi()', '3.141592653589793'],
    overloads: [overload([], 'double', () => Math.PI)],
  },
  ofDouble('degrees', 'Radians as degrees.', ['degrees(pi())', '180'], (value) =>
    withoutOverflow(value / RADIANS_PER_DEGREE, value),
  ),
  ofDouble(
    'radians',
    'Degrees as radians.',
    ['radians(180)', '3.141592653589793'],
    (value) => value * RADIANS_PER_DEGREE,
  ),
  ofDouble('sin', 'The sine, of radians.', ['sin(pi() / 2)', '1'], Math.sin),
  ofDouble('cos', 'The cosine.', ['cos(0)', '1'], Math.cos),
  ofDouble('tan', 'The tangent.', ['tan(0)', '0'], Math.tan),
  ofDouble('cot', 'The cotangent.', ['round(cot(pi() / 4), 6)', '1'], (value) => 1 / Math.tan(value)),
  ofDouble('asin', 'The inverse sine.', ['asin(0)', '0'], Math.asin),
  ofDouble('acos', 'The inverse cosine.', ['acos(1)', '0'], Math.acos),
  ofDouble('atan', 'The inverse tangent.', ['atan(1) * 4', '3.141592653589793'], Math.atan),
  {
    name: 'atan2',
    description: 'The angle of the point whose y and x are given.',
    example: ['atan2(0, -1)', '3.141592653589793'],
    overloads: [overload(['double', 'double'], 'double', Math.atan2)],
  },
  ofDouble('sinh', 'The hyperbolic sine.', ['sinh(0)', '0'], Math.sinh),
  ofDouble('cosh', 'The hyperbolic cosine.', ['cosh(0)', '1'], Math.cosh),
  ofDouble('tanh', 'The hyperbolic tangent.', ['tanh(0)', '0'], Math.tanh),
  ofDouble('asinh', 'The inverse hyperbolic sine.', ['asinh(0)', '0'], Math.asinh),
  ofDouble('acosh', 'The inverse hyperbolic cosine.', ['acosh(1)', '0'], Math.acosh),
  ofDouble('atanh', 'The inverse hyperbolic tangent.', ['atanh(0)', '0'], Math.atanh),
  {
    name: 'width_bucket',
    description:
      'Which of a count of equal buckets between two bounds holds the value: 0 before them, and one more than the count after.',
    example: ['width_bucket(5.35, 0, 10, 5)', '3'],
    mayFail: true,
    overloads: [
      {
        ...overload(['decimal', 'decimal', 'decimal', 'integer'], 'integer', bucketOfDecimal),
        prepare: (args) => [...toSameScale(args.slice(0, 3)), args[3]],
      },
      overload(['double', 'double', 'double', 'integer'], 'integer', bucketOfDouble),
    ],
  },
  {
    name: 'random',
    description: 'A new number from 0 up to 1 on each call.',
    example: ['random() < 1', 't'],
    volatility: 'volatile',
    overloads: [overload([], 'double', Math.random)],
  },
];
