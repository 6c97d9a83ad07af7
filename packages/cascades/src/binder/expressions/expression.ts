import type * as syntax from '@planisphere/sql-parser';
import { resolveCall } from '../../functions/calls.js';
import { evaluateConstant } from '../../scalar/compile.js';
import { constant, FALSE, TRUE } from '../../scalar/constant.js';
import { cast, commonTypeOf, compare, numberLiteral } from '../../scalar/conversion.js';
import { and, isNull, not, or } from '../../scalar/logic.js';
import type { Constant, Scalar } from '../../scalar/scalar.js';
import { containsScalar } from '../../scalar/traversal.js';
import { BOOLEAN, TEXT, UNKNOWN } from '../../types/data-type.js';
import { typeName } from '../../types/type-name.js';
import type { Value } from '../../types/value.js';
import { at, fail, failUnsupported, placed } from '../failures.js';
import { bindColumn } from '../names/columns.js';
import type { Scope } from '../scope.js';
import { bindCall } from './calls.js';
import { bindCast } from './casts.js';
import { applyOperator, bindBetween, bindRow, compareRows, isComparison } from './comparisons.js';
import { bindInList, bindQuantifiedArray } from './lists.js';
import { bindParameter } from './parameters.js';
import { shareOperand } from './shared-operands.js';
import { bindExists, bindQuantifiedQuery, bindScalarSubquery } from './subqueries.js';

export const UNTYPED_NULL = constant(null, UNKNOWN);

const BYTE_ORDER_COLLATIONS = new Set(['c', 'posix', 'default', 'ucs_basic']);

export function isUntyped(scalar: Scalar): scalar is Constant {
  return scalar.kind === 'constant' && scalar.type.kind === 'unknown';
}

export function isUntypedNull(scalar: Scalar): boolean {
  return isUntyped(scalar) && scalar.literal === null;
}

/** A literal that has met no type is text. */
export function typed(scalar: Scalar): Scalar {
  return isUntyped(scalar) ? cast(scalar, TEXT) : scalar;
}

/** The result has the type `unknown` only if it is a constant. */
export function bindExpression(node: syntax.Expression, scope: Scope): Scalar {
  scope.binding.enter(node, 1);
  try {
    return bindNode(node, scope);
  } catch (error) {
    throw placed(error, node);
  } finally {
    scope.binding.leave(1);
  }
}

export function bindCondition(node: syntax.Expression, scope: Scope, construct = scope.clause.name): Scalar {
  const value = bindExpression(node, scope);
  if (value.type.kind === 'boolean') return value;
  if (isUntyped(value)) return at(node, () => cast(value, BOOLEAN));
  fail('TYPE_MISMATCH', `the argument of ${construct} must be BOOLEAN, not ${typeName(value.type)}`, node);
}

/** The value of a scalar that reads no row, or undefined. */
export function valueIfConstant(scalar: Scalar): Value | undefined {
  const readsRows = containsScalar(scalar, ({ kind }) => kind === 'column' || kind === 'subquery');
  return readsRows ? undefined : evaluateConstant(scalar);
}

function bindNode(node: syntax.Expression, scope: Scope): Scalar {
  switch (node.kind) {
    case 'column':
      return bindColumn(node, scope);
    case 'null':
      return UNTYPED_NULL;
    case 'boolean':
      return node.value ? TRUE : FALSE;
    case 'number':
      return numberLiteral(node.text);
    case 'string':
      return constant(node.value, UNKNOWN);
    case 'parameter':
      return bindParameter(node, scope);
    case 'unary':
      if (node.operator === 'not') return not(bindCondition(node.operand, scope, 'NOT'));
      return applyOperator(node.operator, [bindExpression(node.operand, scope)]);
    case 'binary':
      return bindBinary(node, scope);
    case 'logical': {
      const construct = node.operator === 'and' ? 'AND' : 'OR';
      const operands = node.operands.map((operand) => bindCondition(operand, scope, construct));
      return node.operator === 'and' ? and(operands) : or(operands);
    }
    case 'is':
      return node.test === 'null' ? bindNullTest(node, scope) : negatedIf(node.negated, bindTruthTest(node, scope));
    case 'between':
      return negatedIf(node.negated, bindBetween(node, scope));
    case 'like':
      return negatedIf(node.negated, bindPatternMatch(node, scope));
    case 'inList':
      return negatedIf(node.negated, bindInList(node, scope));
    case 'inQuery':
      return negatedIf(node.negated, bindQuantifiedQuery({ ...node, operator: '=', quantifier: 'any' }, scope));
    case 'quantifiedQuery':
      return bindQuantifiedQuery(node, scope);
    case 'quantifiedArray':
      return bindQuantifiedArray(node, scope);
    case 'exists':
      return bindExists(node, scope);
    case 'subquery':
      return bindScalarSubquery(node, scope);
    case 'case':
      return bindCase(node, scope);
    case 'cast':
      return bindCast(node, scope);
    case 'collate':
      if (BYTE_ORDER_COLLATIONS.has(node.collation.text.toLowerCase())) return bindExpression(node.operand, scope);
      return failUnsupported(`collation "${node.collation.text}"`, node.collation);
    case 'call':
      return bindCall(node, scope);
    case 'row':
      return failUnsupported('a row outside a comparison', node);
    case 'array':
      return failUnsupported('an array outside ANY and ALL', node);
    case 'star':
      return fail('INVALID_QUERY', '* stands only in a select list or in count(*)', node);
    case 'default':
      return fail('INVALID_QUERY', 'DEFAULT stands only for a whole value in INSERT or UPDATE', node);
  }
}

export function negatedIf(negated: boolean, condition: Scalar): Scalar {
  return negated ? not(condition) : condition;
}

function bindBinary(node: syntax.BinaryOperation, scope: Scope): Scalar {
  const { operator, left, right } = node;
  if (isComparison(operator) && (left.kind === 'row' || right.kind === 'row')) {
    if (right.kind === 'subquery') {
      return bindScalarSubquery(right, scope, (row) => compareRows(operator, bindRow(left, scope), row, node, scope));
    }
    if (left.kind === 'subquery') {
      return bindScalarSubquery(left, scope, (row) => compareRows(operator, row, bindRow(right, scope), node, scope));
    }
    return compareRows(operator, bindRow(left, scope), bindRow(right, scope), node, scope);
  }
  return applyOperator(operator, [bindExpression(left, scope), bindExpression(right, scope)]);
}

/** A row IS NULL when all of its fields are, and IS NOT NULL when none is. */
function bindNullTest({ operand, negated }: syntax.IsTest, scope: Scope): Scalar {
  return and(bindRow(operand, scope).map((field) => negatedIf(negated, isNull(typed(field)))));
}

function bindTruthTest({ operand, test }: syntax.IsTest, scope: Scope): Scalar {
  const condition = bindCondition(operand, scope, `IS ${test.toUpperCase()}`);
  if (test === 'unknown') return isNull(condition);
  return compare('is not distinct from', condition, test === 'true' ? TRUE : FALSE);
}

function bindPatternMatch(node: syntax.PatternMatch, scope: Scope): Scalar {
  const operand = bindExpression(node.operand, scope);
  const pattern = bindExpression(node.pattern, scope);
  if (!node.escape) return resolveCall(node.operator, [operand, pattern]);
  const escape = bindExpression(node.escape, scope);
  if (node.operator === 'similar to') return resolveCall(node.operator, [operand, pattern, escape]);
  return resolveCall(node.operator, [operand, resolveCall('like_escape', [pattern, escape])]);
}

function bindCase(node: syntax.Case, scope: Scope): Scalar {
  const operand = node.operand && shareOperand(bindExpression(node.operand, scope), node, scope);
  const conditions = node.branches.map(({ condition }) =>
    operand
      ? at(condition, () => compare('=', operand, bindExpression(condition, scope)))
      : bindCondition(condition, scope, 'WHEN'),
  );
  const results = node.branches.map(({ result }) => bindExpression(result, scope));
  const otherwise = node.otherwise ? bindExpression(node.otherwise, scope) : UNTYPED_NULL;
  if (isUntypedNull(otherwise) && results.every(isUntypedNull)) return UNTYPED_NULL;
  const type = commonTypeOf([...results, otherwise], 'CASE');
  const branches = conditions.map((when, index) => ({ when, then: cast(results[index], type) }));
  return { kind: 'case', branches, otherwise: cast(otherwise, type), type };
}
