import { nullLike } from '../../algebra/builders.js';
import { strictOperands } from '../../algebra/nullability.js';
import { PlanisphereError } from '../../errors.js';
import { isVolatile } from '../../functions/calls.js';
import { evaluateConstant } from '../../scalar/compile.js';
import { constant } from '../../scalar/constant.js';
import { cast } from '../../scalar/conversion.js';
import type { Case, Coalesce, Constant, Scalar } from '../../scalar/scalar.js';
import { operandsOf } from '../../scalar/traversal.js';
import { isConstant, isNullConstant } from '../expressions.js';
import type { ScalarRule } from '../rule.js';

/** The value of an expression without columns, or undefined if computing it fails. */
export function tryEvaluate(scalar: Scalar): Constant | undefined {
  try {
    return constant(evaluateConstant(scalar), scalar.type);
  } catch (error) {
    if (error instanceof PlanisphereError) return undefined;
    throw error;
  }
}

/**
 *     1 + 2  =>  3
 *
 * `1 / 0` stays as it is: it is an error only if a row reaches it.
 */
const foldConstants: ScalarRule = {
  name: 'FoldConstants',
  on: ['call', 'cast', 'comparison', 'not', 'isNull', 'in'],
  apply: (scalar) => (operandsOf(scalar).every(isConstant) && !isVolatile(scalar) ? tryEvaluate(scalar) : undefined),
};

/**
 *     a + NULL  =>  NULL
 *
 * A strict function of NULL is NULL whatever its other arguments are.
 */
const foldNullOperand: ScalarRule = {
  name: 'FoldNullOperand',
  on: ['call', 'comparison'],
  apply: (scalar) =>
    operandsOf(scalar).some(isNullConstant) && strictOperands(scalar).length > 0 ? nullLike(scalar) : undefined,
};

/**
 *     CASE WHEN FALSE THEN a WHEN p THEN b WHEN TRUE THEN c ELSE d END  =>  CASE WHEN p THEN b ELSE c END
 *
 * A constant condition is taken for every row that reaches it, or for none.
 */
const simplifyCase: ScalarRule<Case> = {
  name: 'SimplifyCase',
  on: ['case'],
  apply(scalar) {
    if (!scalar.branches.some(({ when }) => isConstant(when))) return undefined;
    const last = scalar.branches.findIndex(({ when }) => isConstant(when) && when.literal === true);
    const branches = scalar.branches.slice(0, last < 0 ? undefined : last).filter(({ when }) => !isConstant(when));
    const otherwise = last < 0 ? scalar.otherwise : scalar.branches[last].then;
    return branches.length > 0 ? { ...scalar, branches, otherwise } : cast(otherwise, scalar.type);
  },
};

/**
 *     COALESCE(NULL, a, 0, b)  =>  COALESCE(a, 0)
 *
 * A NULL is always passed over, and any other constant never is.
 */
const simplifyCoalesce: ScalarRule<Coalesce> = {
  name: 'SimplifyCoalesce',
  on: ['coalesce'],
  apply(scalar) {
    const candidates = scalar.operands.filter((operand) => !isNullConstant(operand));
    const operands = candidates.slice(0, candidates.findIndex(isConstant) + 1 || undefined);
    if (operands.length <= 1) return cast(operands.at(0) ?? nullLike(scalar), scalar.type);
    return operands.length < scalar.operands.length ? { ...scalar, operands } : undefined;
  },
};

export const CONSTANT_RULES: readonly ScalarRule[] = [foldConstants, foldNullOperand, simplifyCase, simplifyCoalesce];
