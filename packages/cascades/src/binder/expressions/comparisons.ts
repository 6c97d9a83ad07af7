import type { Between, Expression, Located } from '@planisphere/sql-parser';
import { resolveCall } from '../../functions/calls.js';
import { compare } from '../../scalar/conversion.js';
import { and, not, or } from '../../scalar/logic.js';
import type { ComparisonOperator, Scalar } from '../../scalar/scalar.js';
import { fail } from '../failures.js';
import type { Scope } from '../scope.js';
import { bindExpression, isUntypedNull, UNTYPED_NULL } from './expression.js';
import { shareOperand } from './shared-operands.js';

type RowOperator = ComparisonOperator | 'is distinct from';

const COMPARISONS = new Set(['=', '<>', '<', '<=', '>', '>=', 'is not distinct from', 'is distinct from']);
const ARITHMETIC = new Set(['+', '-', '*', '/', '%']);

export function isComparison(operator: string): operator is RowOperator {
  return COMPARISONS.has(operator);
}

export function applyOperator(operator: string, operands: readonly Scalar[]): Scalar {
  const [left, right] = operands;
  if (operator === 'is distinct from') return not(compare('is not distinct from', left, right));
  if (isComparison(operator) && operator !== 'is distinct from') return compare(operator, left, right);
  if (operator === 'not like' || operator === 'not ilike') {
    return not(resolveCall(operator.slice('not '.length), operands));
  }
  if (operator === '+' && operands.length === 1 && left.type.kind === 'text') return left;
  if (operands.every(isUntypedNull) && ARITHMETIC.has(operator)) return UNTYPED_NULL;
  return resolveCall(operator, operands);
}

/** The fields of a row. Any other expression is a row of one. */
export function bindRow(node: Expression, scope: Scope): Scalar[] {
  return node.kind === 'row' ? node.items.map((item) => bindExpression(item, scope)) : [bindExpression(node, scope)];
}

/** A row that may be compared several times. */
export function bindSharedRow(node: Expression, scope: Scope): Scalar[] {
  return bindRow(node, scope).map((field) => shareOperand(field, node, scope));
}

/** Rows are equal when all their fields are, and are ordered by the first fields that differ. */
export function compareRows(
  operator: string,
  left: readonly Scalar[],
  right: readonly Scalar[],
  node: Located,
  scope: Scope,
): Scalar {
  if (left.length !== right.length) {
    fail('TYPE_MISMATCH', `cannot compare rows of ${left.length} and ${right.length} columns`, node);
  }
  if (left.length === 1) return applyOperator(operator, [left[0], right[0]]);
  const pairwise = (): Scalar[] => left.map((field, index) => applyOperator(operator, [field, right[index]]));
  if (operator === '=' || operator === 'is not distinct from') return and(pairwise());
  if (operator === '<>' || operator === 'is distinct from') return or(pairwise());
  if (!isComparison(operator) || left.length === 0) {
    fail('TYPE_MISMATCH', `${operator.toUpperCase()} cannot compare these rows`, node);
  }
  const [first, other] = [left[0], right[0]].map((field) => shareOperand(field, node, scope));
  scope.binding.enter(node, 2);
  const rest = compareRows(operator, left.slice(1), right.slice(1), node, scope);
  scope.binding.leave(2);
  return or([compare(operator.startsWith('<') ? '<' : '>', first, other), and([compare('=', first, other), rest])]);
}

export function bindBetween(node: Between, scope: Scope): Scalar {
  const operand = bindSharedRow(node.operand, scope);
  const bindBound = node.symmetric ? bindSharedRow : bindRow;
  const low = bindBound(node.low, scope);
  const high = bindBound(node.high, scope);
  const between = (from: Scalar[], to: Scalar[]): Scalar =>
    and([compareRows('>=', operand, from, node, scope), compareRows('<=', operand, to, node, scope)]);
  return node.symmetric ? or([between(low, high), between(high, low)]) : between(low, high);
}
