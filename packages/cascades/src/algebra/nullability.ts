import { isStrict } from '../functions/calls.js';
import { evaluateConstant } from '../scalar/compile.js';
import type { Scalar } from '../scalar/scalar.js';
import { ColumnSet } from './column-set.js';

/** Whether the expression is certainly NULL when all of `columns` are. */
export function propagatesNulls(scalar: Scalar, columns: ColumnSet): boolean {
  const propagates = (operand: Scalar): boolean => propagatesNulls(operand, columns);
  switch (scalar.kind) {
    case 'column':
      return columns.has(scalar.id);
    case 'constant':
      return scalar.literal === null;
    case 'and':
    case 'or':
    case 'coalesce':
      return scalar.operands.every(propagates);
    case 'case':
      return (
        propagates(scalar.otherwise) &&
        scalar.branches.every(({ when, then }) => propagates(then) || rejectsNulls(when, columns))
      );
    default:
      return strictOperands(scalar).some(propagates);
  }
}

/** Whether the condition is certainly not true when all of `columns` are NULL. */
export function rejectsNulls(condition: Scalar, columns: ColumnSet): boolean {
  if (condition.kind === 'and') return condition.operands.some((operand) => rejectsNulls(operand, columns));
  if (condition.kind === 'or') return condition.operands.every((operand) => rejectsNulls(operand, columns));
  return propagatesNulls(testedForNotNull(condition) ?? condition, columns) || rejectsFallback(condition, columns);
}

/** Whether the condition is like `coalesce(a, 0) > 0`, which is false of the value that takes NULL's place. */
function rejectsFallback(condition: Scalar, columns: ColumnSet): boolean {
  if (condition.kind !== 'comparison' || condition.left.kind !== 'coalesce' || condition.right.kind !== 'constant')
    return false;
  const fallback = condition.left.operands.find((operand) => !propagatesNulls(operand, columns));
  return fallback?.kind === 'constant' && evaluateConstant({ ...condition, left: fallback }) !== true;
}

/** The columns that are not NULL in a row that meets all the conditions. */
export function nullRejectedColumns(conditions: readonly Scalar[]): ColumnSet {
  return ColumnSet.unionOf(conditions.map(rejectedBy));
}

function rejectedBy(condition: Scalar): ColumnSet {
  if (condition.kind === 'and') return nullRejectedColumns(condition.operands);
  if (condition.kind === 'or') return condition.operands.map(rejectedBy).reduce((all, set) => all.intersect(set));
  return strictColumns(testedForNotNull(condition) ?? condition);
}

/** The columns of which any one, being NULL, makes the expression NULL. */
export function strictColumns(scalar: Scalar): ColumnSet {
  if (scalar.kind === 'column') return ColumnSet.ofId(scalar.id);
  return ColumnSet.unionOf(strictOperands(scalar).map(strictColumns));
}

function testedForNotNull(condition: Scalar): Scalar | undefined {
  return condition.kind === 'not' && condition.operand.kind === 'isNull' ? condition.operand.operand : undefined;
}

/** The operands of which any one, being NULL, makes the expression NULL. */
export function strictOperands(scalar: Scalar): readonly Scalar[] {
  switch (scalar.kind) {
    case 'cast':
    case 'not':
    case 'in':
      return [scalar.operand];
    case 'comparison':
      return scalar.operator === 'is not distinct from' ? [] : [scalar.left, scalar.right];
    case 'call':
      return isStrict(scalar) ? scalar.args : [];
    default:
      return [];
  }
}

/** Other functions may give NULL for arguments that are not, as a regular expression without a match does. */
const TOTAL_FUNCTIONS = new Set(['+', '-', '*', '/', '%', '||']);

/** Whether the expression is never NULL, given columns that are not. */
export function isNeverNull(scalar: Scalar, notNull: ColumnSet): boolean {
  const neverNull = (operand: Scalar): boolean => isNeverNull(operand, notNull);
  switch (scalar.kind) {
    case 'column':
      return notNull.has(scalar.id);
    case 'constant':
      return scalar.literal !== null;
    case 'isNull':
      return true;
    case 'cast':
    case 'not':
    case 'in':
      return neverNull(scalar.operand);
    case 'comparison':
      return scalar.operator === 'is not distinct from' || (neverNull(scalar.left) && neverNull(scalar.right));
    case 'and':
    case 'or':
      return scalar.operands.every(neverNull);
    case 'coalesce':
      return scalar.operands.some(neverNull);
    case 'case':
      return neverNull(scalar.otherwise) && scalar.branches.every((branch) => neverNull(branch.then));
    case 'call':
      return TOTAL_FUNCTIONS.has(scalar.name) && scalar.args.every(neverNull);
    case 'subquery':
      return scalar.mode === 'exists';
  }
}
