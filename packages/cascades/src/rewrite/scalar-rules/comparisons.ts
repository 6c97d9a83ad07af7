import { nullLike } from '../../algebra/builders.js';
import { constantValue } from '../../scalar/constant.js';
import { cast } from '../../scalar/conversion.js';
import { and, isNull, MIRRORED_OPERATORS, not } from '../../scalar/logic.js';
import type { Cast, Comparison, Constant, InList, Scalar } from '../../scalar/scalar.js';
import { isExactType, scaleOf, wholeDigitsOf } from '../../types/coercion.js';
import { MAX_DECIMAL_PRECISION } from '../../types/data-type.js';
import { comparatorFor } from '../../types/order.js';
import { isConstant, isNullConstant } from '../expressions.js';
import type { ScalarRule } from '../rule.js';

/** A DOUBLE tells apart all decimals of this many digits. */
const DOUBLE_DIGITS = 15;

/**
 *     5 < a  =>  a > 5
 *
 * Other rules, estimates and scans then look for one shape.
 */
const moveConstantRight: ScalarRule<Comparison> = {
  name: 'MoveConstantRight',
  on: ['comparison'],
  apply(scalar) {
    const { left, right, operator } = scalar;
    if (!isConstant(left) || isConstant(right)) return undefined;
    return { ...scalar, operator: MIRRORED_OPERATORS[operator], left: right, right: left };
  },
};

/**
 *     a IS NOT DISTINCT FROM NULL  =>  a IS NULL
 *
 * Only NULL is not distinct from NULL.
 */
const simplifyNullComparison: ScalarRule<Comparison> = {
  name: 'SimplifyNullComparison',
  on: ['comparison'],
  apply: ({ left, right, operator }) =>
    operator === 'is not distinct from' && isNullConstant(right) ? isNull(left) : undefined,
};

/**
 *     CAST(day AS TIMESTAMP) < TIMESTAMP '2020-01-01 12:00'  =>  day <= DATE '2020-01-01'
 *     CAST(n AS DECIMAL(11, 1)) > 2.5                        =>  n >= 3
 *
 * The cast keeps values apart and in order, and the narrower type has no value between the two constants.
 */
const unwrapCast: ScalarRule<Comparison> = {
  name: 'UnwrapCast',
  on: ['comparison'],
  apply(scalar) {
    const { left, right, operator } = scalar;
    if (left.kind !== 'cast' || !isConstant(right) || right.literal === null || !isLossless(left)) return undefined;
    const nearest = nearestBefore(left, right);
    if (!nearest) return undefined;
    const unwrapped = { ...scalar, left: left.operand, right: nearest.value };
    if (nearest.order === 0) return unwrapped;
    switch (operator) {
      case '<':
      case '<=':
        return { ...unwrapped, operator: nearest.order < 0 ? '<=' : '<' };
      case '>':
      case '>=':
        return { ...unwrapped, operator: nearest.order < 0 ? '>' : '>=' };
      case '=':
        return falseUnlessNull(left.operand);
      case '<>':
        return not(falseUnlessNull(left.operand));
      case 'is not distinct from':
        return undefined;
    }
  },
};

/**
 *     CAST(n AS DECIMAL(11, 1)) IN (1.0, 2.5)  =>  n IN (1)
 *
 * A value that the narrower type cannot hold matches no row.
 */
const unwrapCastInList: ScalarRule<InList> = {
  name: 'UnwrapCastInList',
  on: ['in'],
  apply(scalar) {
    const { operand } = scalar;
    if (operand.kind !== 'cast' || !isLossless(operand)) return undefined;
    const values = scalar.values.flatMap((value) => {
      const nearest = nearestBefore(operand, value);
      return nearest?.order === 0 ? [nearest.value] : [];
    });
    return { ...scalar, operand: operand.operand, values };
  },
};

/**
 *     a IN (1)  =>  a = 1
 *
 * An equality makes the column constant, which other rules can use.
 */
const shortenInList: ScalarRule<InList> = {
  name: 'ShortenInList',
  required: true,
  on: ['in'],
  apply({ operand, values, type }) {
    if (values.length === 0) return falseUnlessNull(operand);
    return values.length === 1
      ? { kind: 'comparison', operator: '=', left: operand, right: values[0], type }
      : undefined;
  },
};

/**
 *     CAST(CAST(n AS DECIMAL(38, 0)) AS BIGINT)  =>  CAST(n AS BIGINT)
 *
 * The inner cast changes no value, and the outer one depends on the value alone.
 */
const mergeCasts: ScalarRule<Cast> = {
  name: 'MergeCasts',
  on: ['cast'],
  apply({ operand, type }) {
    if (operand.kind !== 'cast' || !isExactType(type) || !isExactType(operand.type) || !isLossless(operand))
      return undefined;
    return cast(operand.operand, type);
  },
};

function falseUnlessNull(operand: Scalar): Scalar {
  const test = isNull(operand);
  return and([test, nullLike(test)]);
}

/** Whether the cast keeps all values apart and in order. */
function isLossless({ operand: { type: from }, type: to }: Cast): boolean {
  if (from.kind === 'date') return to.kind === 'timestamp' || to.kind === 'timestamptz';
  if (!isExactType(from)) return false;
  if (to.kind === 'double') return wholeDigitsOf(from) + scaleOf(from) <= DOUBLE_DIGITS;
  if (!isExactType(to) || (from.kind === 'decimal' && to.kind !== 'decimal')) return false;
  // The widest decimal is what a comparison falls back on. Without that cast it can only overflow less.
  const hasRoom = wholeDigitsOf(to) >= wholeDigitsOf(from) || wholeDigitsOf(to) + scaleOf(to) === MAX_DECIMAL_PRECISION;
  return scaleOf(to) >= scaleOf(from) && hasRoom;
}

/** A neighbour of the constant in the type before the cast, and whether it is below, at or above the constant. */
function nearestBefore({ operand, type }: Cast, wide: Constant): { value: Constant; order: number } | undefined {
  const value = cast(wide, operand.type);
  const back = cast(value, type);
  if (!isConstant(value) || !isConstant(back)) return undefined;
  return { value, order: comparatorFor(type)(constantValue(back), constantValue(wide)) };
}

export const COMPARISON_RULES: readonly ScalarRule[] = [
  moveConstantRight,
  simplifyNullComparison,
  unwrapCast,
  unwrapCastInList,
  shortenInList,
  mergeCasts,
];
