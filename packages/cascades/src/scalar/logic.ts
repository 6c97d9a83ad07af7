import { BOOLEAN } from '../types/data-type.js';
import { FALSE, TRUE } from './constant.js';
import type { ComparisonOperator, Constant, Junction, Scalar } from './scalar.js';

/** For each operator, the one that gives the same result with the sides swapped. */
export const MIRRORED_OPERATORS: Readonly<Record<ComparisonOperator, ComparisonOperator>> = {
  '=': '=',
  '<>': '<>',
  '<': '>',
  '<=': '>=',
  '>': '<',
  '>=': '<=',
  'is not distinct from': 'is not distinct from',
};

function junction(kind: Junction['kind'], parts: readonly Scalar[], neutral: Constant): Scalar {
  const operands: Scalar[] = [];
  for (const part of parts) {
    if (part.kind === kind) for (const operand of part.operands) operands.push(operand);
    else if (part.kind !== 'constant' || part.literal !== neutral.literal) operands.push(part);
  }
  return operands.length > 1 ? { kind, operands, type: BOOLEAN } : (operands[0] ?? neutral);
}

/** The flattened AND of boolean scalars: TRUE for none, and the operand itself for one. */
export function and(operands: readonly Scalar[]): Scalar {
  return junction('and', operands, TRUE);
}

/** The flattened OR of boolean scalars: FALSE for none, and the operand itself for one. */
export function or(operands: readonly Scalar[]): Scalar {
  return junction('or', operands, FALSE);
}

/** The negation of a boolean scalar. */
export function not(operand: Scalar): Scalar {
  return operand.kind === 'not' ? operand.operand : { kind: 'not', operand, type: BOOLEAN };
}

/** `operand IS NULL`. */
export function isNull(operand: Scalar): Scalar {
  return { kind: 'isNull', operand, type: BOOLEAN };
}

/** `CASE WHEN condition THEN result ELSE otherwise END`, of two results of one type. */
export function choose(condition: Scalar, result: Scalar, otherwise: Scalar): Scalar {
  return { kind: 'case', branches: [{ when: condition, then: result }], otherwise, type: otherwise.type };
}
