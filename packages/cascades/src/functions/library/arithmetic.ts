import { PlanisphereError } from '../../errors.js';
import { withScale } from '../../scalar/conversion.js';
import type { Call, Scalar } from '../../scalar/scalar.js';
import { decimalWith, isIntegerType, scaleOf, wholeDigitsOf } from '../../types/coercion.js';
import { type DataType, MAX_DECIMAL_PRECISION, REAL } from '../../types/data-type.js';
import { nearestQuotient, shiftDecimal } from '../../types/decimal.js';
import { divisionByZero } from '../../types/failures.js';
import { withinRange, withoutOverflow } from '../../types/float.js';
import {
  absoluteInteger,
  addIntegers,
  divideIntegers,
  multiplyIntegers,
  negateInteger,
  rangeCheck,
  remainderOfIntegers,
  subtractIntegers,
} from '../../types/integer.js';
import {
  addIntervals,
  makeInterval,
  negateInterval,
  scaleInterval,
  timestampDifference,
} from '../../types/interval.js';
import { addInterval, checkedDate, MICROS_PER_DAY, timeOfTimestamp, timestampAt } from '../../types/timestamp.js';
import { typeName } from '../../types/type-name.js';
import type { Integer, Interval } from '../../types/value.js';
import {
  type ComputedOverload,
  type ExpandedOverload,
  expansion,
  overload,
  type ScalarFunction,
  typedOverload,
} from '../definition.js';

export const INTEGER_KINDS = ['integer', 'bigint', 'smallint'] as const;
export const TIMESTAMP_KINDS = ['timestamp', 'timestamptz'] as const;

type ExactOperation = (a: Integer, b: Integer) => Integer;

function checked(operation: ExactOperation): (argTypes: readonly DataType[], type: DataType) => ExactOperation {
  return (_, type) => {
    const check = rangeCheck(type);
    return (a, b) => check(operation(a, b));
  };
}

export function integerOverloads(operation: ExactOperation): ComputedOverload[] {
  return INTEGER_KINDS.map((kind) => typedOverload([kind, kind], kind, checked(operation)));
}

export function toSameScale(args: readonly Scalar[]): readonly Scalar[] {
  const scale = Math.max(...args.map((arg) => scaleOf(arg.type)));
  return args.map((arg) => withScale(arg, scale));
}

function typeOfFirst(args: readonly Scalar[]): DataType {
  return args[0].type;
}

/** An operation on decimals of one scale, whose result may need `carry` more digits. */
export function alignedDecimalOverload(operation: ExactOperation, carry: number): ComputedOverload {
  const returns = ([a, b]: readonly Scalar[]): DataType =>
    decimalWith(Math.max(wholeDigitsOf(a.type), wholeDigitsOf(b.type)) + carry, scaleOf(a.type));
  return { ...typedOverload(['decimal', 'decimal'], returns, checked(operation)), prepare: toSameScale };
}

function productType([a, b]: readonly Scalar[]): DataType {
  const scale = scaleOf(a.type) + scaleOf(b.type);
  if (scale > MAX_DECIMAL_PRECISION) {
    const product = `${typeName(a.type)} * ${typeName(b.type)}`;
    throw new PlanisphereError(
      'OUT_OF_RANGE',
      `${product} needs ${scale} digits after the point, and ${MAX_DECIMAL_PRECISION} is the limit; round a factor or cast it to DOUBLE`,
    );
  }
  return decimalWith(wholeDigitsOf(a.type) + wholeDigitsOf(b.type), scale);
}

/** A REAL beside any other number is computed as DOUBLE. */
function floatOverloads(operation: (a: number, b: number) => number, check: typeof withinRange): ComputedOverload[] {
  return [
    overload(['double', 'double'], 'double', (a, b) => check(operation(a, b), a, b)),
    {
      ...overload(['real', 'real'], 'real', (a, b) => check(Math.fround(operation(a, b)), a, b, REAL)),
      lastResort: true,
    },
  ];
}

function signOverloads(exact: (value: Integer) => Integer, float: (value: number) => number): ComputedOverload[] {
  return [
    ...INTEGER_KINDS.map((kind) =>
      typedOverload([kind], kind, (_, type) => {
        const check = rangeCheck(type);
        return (value) => check(exact(value));
      }),
    ),
    overload(['decimal'], typeOfFirst, exact),
    overload(['double'], 'double', float),
    overload(['real'], 'real', float),
  ];
}

export function nonZero<Divisor extends Integer>(divisor: Divisor): Divisor {
  if (divisor === 0) throw divisionByZero();
  return divisor;
}

function swapped(name: string, { parameters, returns }: ComputedOverload): ExpandedOverload {
  return expansion(parameters.toReversed(), returns, ([a, b], call) => call(name, b, a));
}

function intervalShifts(direction: (interval: Interval) => Interval): ComputedOverload[] {
  return [
    overload(['date', 'interval'], 'timestamp', (date, by) => addInterval(timestampAt(date, 0), direction(by))),
    ...TIMESTAMP_KINDS.map((kind) =>
      overload([kind, 'interval'], kind, (timestamp, by) => addInterval(timestamp, direction(by))),
    ),
    overload(['time', 'interval'], 'time', (time, by) =>
      timeOfTimestamp(time + (direction(by).micros % MICROS_PER_DAY)),
    ),
  ];
}

const TEMPORAL_SUMS = [
  overload(['date', 'integer'], 'date', (date, days) => checkedDate(date + days)),
  overload(['date', 'time'], 'timestamp', timestampAt),
  ...intervalShifts((interval) => interval),
];

const INTERVAL_PRODUCT = overload(['interval', 'double'], 'interval', (interval, factor) =>
  scaleInterval(interval, (part) => part * factor),
);

/** A DECIMAL result has room for every value unless its precision was capped. */
function mayOverflow({ type }: Call): boolean {
  return type.kind !== 'decimal' || type.precision === MAX_DECIMAL_PRECISION;
}

/** Dividing by a constant of at least 1 neither divides by zero nor overflows. */
function mayDivideBadly({ args: [, divisor], type }: Call): boolean {
  const isSafe = divisor.kind === 'constant' && typeof divisor.literal === 'number' && divisor.literal >= 1;
  return !isSafe || !(type.kind === 'decimal' || isIntegerType(type) || divisor.type.kind === 'decimal');
}

const remainder: ExactOperation = (a, b) => remainderOfIntegers(a, nonZero(b));

export const ARITHMETIC_OPERATORS: readonly ScalarFunction[] = [
  {
    name: '+',
    description:
      'Adds. An integer added to a date counts days; a month past the end of the next stops at its last day.',
    example: ["DATE '2024-01-31' + INTERVAL '1 month'", '2024-02-29 00:00:00'],
    mayFail: mayOverflow,
    overloads: [
      ...integerOverloads(addIntegers),
      alignedDecimalOverload(addIntegers, 1),
      ...floatOverloads((a, b) => a + b, withoutOverflow),
      ...TEMPORAL_SUMS,
      overload(['interval', 'interval'], 'interval', addIntervals),
      ...TEMPORAL_SUMS.map((sum) => swapped('+', sum)),
      ...signOverloads((value) => value, Number).map(({ parameters, returns }) =>
        expansion(parameters, returns, ([value]) => value),
      ),
    ],
  },
  {
    name: '-',
    description: 'Subtracts or negates. Two dates differ by a number of days.',
    example: ["DATE '2024-03-01' - DATE '2024-02-01'", '29'],
    mayFail: mayOverflow,
    overloads: [
      ...integerOverloads(subtractIntegers),
      alignedDecimalOverload(subtractIntegers, 1),
      ...floatOverloads((a, b) => a - b, withoutOverflow),
      overload(['date', 'integer'], 'date', (date, days) => checkedDate(date - days)),
      typedOverload(['date', 'date'], 'integer', (_, type) => {
        const check = rangeCheck(type);
        return (a, b) => Number(check(a - b));
      }),
      ...intervalShifts(negateInterval),
      ...TIMESTAMP_KINDS.map((kind) => overload([kind, kind], 'interval', timestampDifference)),
      overload(['time', 'time'], 'interval', (a, b) => makeInterval(0, 0, a - b)),
      overload(['interval', 'interval'], 'interval', (a, b) => addIntervals(a, negateInterval(b))),
      ...signOverloads(negateInteger, (value) => -value),
      overload(['interval'], 'interval', negateInterval),
    ],
  },
  {
    name: '*',
    description: 'Multiplies. The scales of decimals add.',
    example: ['1.50 * 0.2', '0.300'],
    mayFail: mayOverflow,
    overloads: [
      ...integerOverloads(multiplyIntegers),
      typedOverload(['decimal', 'decimal'], productType, checked(multiplyIntegers)),
      ...floatOverloads((a, b) => a * b, withinRange),
      INTERVAL_PRODUCT,
      swapped('*', INTERVAL_PRODUCT),
    ],
  },
  {
    name: '/',
    description: 'Divides. Integers are cut toward zero; decimals give the DOUBLE nearest to their exact quotient.',
    example: ['7 / 2', '3'],
    mayFail: mayDivideBadly,
    overloads: [
      ...integerOverloads((a, b) => divideIntegers(a, nonZero(b))),
      expansion(['decimal', 'decimal'], 'double', ([a, b], call) => call('divide', a, b)),
      ...floatOverloads((a, b) => (Number.isNaN(a) ? a : a / nonZero(b)), withinRange),
      overload(['interval', 'double'], 'interval', (interval, divisor) =>
        scaleInterval(interval, (part) => part / nonZero(divisor)),
      ),
    ],
  },
  {
    name: 'divide',
    description: 'Decimal division. Casting each side to DOUBLE first would make 0.3 / 0.1 less than 3.',
    mayFail: mayDivideBadly,
    overloads: [
      typedOverload(['decimal', 'decimal'], 'double', ([left, right]) => {
        const excess = scaleOf(left) - scaleOf(right);
        const [dividendShift, divisorShift] = [Math.max(0, -excess), Math.max(0, excess)];
        return (a, b) => nearestQuotient(shiftDecimal(a, dividendShift), shiftDecimal(nonZero(b), divisorShift));
      }),
    ],
  },
  {
    name: '%',
    aliases: ['mod'],
    description: 'The remainder, with the sign of the dividend.',
    example: ['-7 % 3', '-1'],
    mayFail: mayDivideBadly,
    overloads: [
      ...integerOverloads(remainder),
      alignedDecimalOverload(remainder, 0),
      overload(['double', 'double'], 'double', (a, b) => a % nonZero(b)),
    ],
  },
  {
    name: 'abs',
    aliases: ['@'],
    description: 'The absolute value.',
    example: ['abs(-17.4)', '17.4'],
    mayFail: ({ type }) => isIntegerType(type),
    overloads: signOverloads(absoluteInteger, Math.abs),
  },
];
