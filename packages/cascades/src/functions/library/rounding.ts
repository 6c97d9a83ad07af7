import type { Scalar } from '../../scalar/scalar.js';
import { decimalWith, scaleOf, wholeDigitsOf } from '../../types/coercion.js';
import { type DataType, MAX_DECIMAL_PRECISION } from '../../types/data-type.js';
import { shiftDecimal } from '../../types/decimal.js';
import { roundAwayFromZero, roundToEven } from '../../types/float.js';
import {
  divideFlooring,
  divideIntegers,
  divideRounding,
  negateInteger,
  powerOfTen,
  rangeCheck,
} from '../../types/integer.js';
import type { Integer } from '../../types/value.js';
import { type ComputedOverload, overload, type ScalarFunction, typedOverload } from '../definition.js';

type Division = (value: Integer, divisor: Integer) => Integer;

/** The result has as many places as a constant asks for. With any other argument it keeps the number's scale. */
function roundedType([{ type }, places]: readonly Scalar[]): DataType {
  const wholeDigits = wholeDigitsOf(type) + 1;
  if (places === undefined) return decimalWith(wholeDigits, 0);
  if (places.kind !== 'constant') return decimalWith(wholeDigits, scaleOf(type));
  const mostPlaces = Math.max(scaleOf(type), MAX_DECIMAL_PRECISION - wholeDigits);
  return decimalWith(wholeDigits, Math.min(Math.max(Number(places.literal), 0), mostPlaces));
}

function decimalRounding(
  divide: Division,
): (argTypes: readonly DataType[], type: DataType) => (value: Integer, places?: number) => Integer {
  return ([from], type) => {
    const check = rangeCheck(type);
    const [scale, resultScale] = [scaleOf(from), scaleOf(type)];
    return (value, places = 0) => {
      const kept = Math.max(Math.min(places, scale), -MAX_DECIMAL_PRECISION - 1);
      return check(shiftDecimal(divide(value, powerOfTen(scale - kept)), resultScale - kept));
    };
  };
}

function toWholeNumber(divide: Division, float: (value: number) => number): ComputedOverload[] {
  return [typedOverload(['decimal'], roundedType, decimalRounding(divide)), overload(['double'], 'double', float)];
}

function toPlaces(divide: Division, float: (value: number) => number): ComputedOverload[] {
  const ofDouble = (value: number, places: number): number => {
    const unit = Number(`1e${Math.abs(places)}`);
    const rounded = places < 0 ? float(value / unit) * unit : float(value * unit) / unit;
    return Number.isFinite(rounded) ? rounded : places < 0 && unit === Infinity && Number.isFinite(value) ? 0 : value;
  };
  return [
    typedOverload(['decimal', 'integer'], roundedType, decimalRounding(divide)),
    { ...overload(['double', 'integer'], 'double', ofDouble), lastResort: true },
  ];
}

const divideCeiling: Division = (value, divisor) => negateInteger(divideFlooring(negateInteger(value), divisor));

function mayCarryOut({ type }: Scalar): boolean {
  return type.kind === 'decimal' && type.precision === MAX_DECIMAL_PRECISION;
}

export const ROUNDING_FUNCTIONS: readonly ScalarFunction[] = [
  {
    name: 'round',
    description:
      'Rounds to a number of places. Halves go away from zero, except that `round(DOUBLE)` sends them to the even number.',
    example: ['round(42.4382, 2)', '42.44'],
    mayFail: mayCarryOut,
    overloads: [...toWholeNumber(divideRounding, roundToEven), ...toPlaces(divideRounding, roundAwayFromZero)],
  },
  {
    name: 'trunc',
    description: 'Cuts toward zero, at a number of places.',
    example: ['trunc(-42.4382, 2)', '-42.43'],
    overloads: [...toWholeNumber(divideIntegers, Math.trunc), ...toPlaces(divideIntegers, Math.trunc)],
  },
  {
    name: 'floor',
    description: 'Rounds down.',
    example: ['floor(-42.8)', '-43'],
    overloads: toWholeNumber(divideFlooring, Math.floor),
  },
  {
    name: 'ceil',
    aliases: ['ceiling'],
    description: 'Rounds up.',
    example: ['ceil(42.2)', '43'],
    overloads: toWholeNumber(divideCeiling, Math.ceil),
  },
];
