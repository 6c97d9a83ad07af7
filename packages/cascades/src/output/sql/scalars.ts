import { constantValue } from '../../scalar/constant.js';
import type { Column, Constant, Scalar, SortKey } from '../../scalar/scalar.js';
import { isExactType, scaleOf } from '../../types/coercion.js';
import { formatValue } from '../../types/format.js';
import { callSql, isOperator } from './calls.js';
import { castSql, quoteText, refuseSql } from './words.js';

/** How a column is written where an expression stands. */
export type Speller = (column: Column) => string;

function constantSql(scalar: Constant): string {
  const { type } = scalar;
  const value = constantValue(scalar);
  if (value === null) return type.kind === 'unknown' ? 'NULL' : castSql('NULL', type);
  if (typeof value === 'boolean') return value ? 'TRUE' : 'FALSE';
  const text = formatValue(value, type);
  if (type.kind === 'text' || type.kind === 'unknown') return quoteText(text);
  if (type.kind !== 'integer' && !(type.kind === 'decimal' && scaleOf(type) > 0)) return castSql(quoteText(text), type);
  return text.startsWith('-') ? `(${text})` : text;
}

function needsParentheses(scalar: Scalar): boolean {
  if (scalar.kind === 'call') return isOperator(scalar);
  return !['column', 'constant', 'cast', 'case', 'coalesce'].includes(scalar.kind);
}

/** The scalar as the operand of any operator. */
export function operandSql(scalar: Scalar, spell: Speller): string {
  return needsParentheses(scalar) ? `(${scalarSql(scalar, spell)})` : scalarSql(scalar, spell);
}

/** The scalar as one of several that AND or OR joins. */
export function conditionSql(scalar: Scalar, spell: Speller): string {
  return scalar.kind === 'or' || scalar.kind === 'and' ? operandSql(scalar, spell) : scalarSql(scalar, spell);
}

/** A comparison does not depend on the type of an exact number, so that goes without a cast. */
export function comparedSql(scalar: Scalar, spell: Speller): string {
  const isNumber = scalar.kind === 'constant' && scalar.literal !== null && isExactType(scalar.type);
  return isNumber ? formatValue(constantValue(scalar), scalar.type) : operandSql(scalar, spell);
}

export function scalarSql(scalar: Scalar, spell: Speller): string {
  const print = (operand: Scalar): string => scalarSql(operand, spell);
  switch (scalar.kind) {
    case 'column':
      return spell(scalar);
    case 'constant':
      return constantSql(scalar);
    case 'call':
      return callSql(
        scalar,
        scalar.args.map((arg) => operandSql(arg, spell)),
      );
    case 'cast':
      return castSql(print(scalar.operand), scalar.type);
    case 'comparison':
      return `${comparedSql(scalar.left, spell)} ${scalar.operator.toUpperCase()} ${comparedSql(scalar.right, spell)}`;
    case 'and':
    case 'or':
      return scalar.operands.map((operand) => conditionSql(operand, spell)).join(` ${scalar.kind.toUpperCase()} `);
    case 'not':
      return `NOT ${operandSql(scalar.operand, spell)}`;
    case 'isNull':
      return `${operandSql(scalar.operand, spell)} IS NULL`;
    case 'in':
      return `${operandSql(scalar.operand, spell)} IN (${scalar.values.map((value) => comparedSql(value, spell)).join(', ')})`;
    case 'case': {
      const branches = scalar.branches.map(({ when, then }) => `WHEN ${print(when)} THEN ${print(then)}`);
      return `CASE ${branches.join(' ')} ELSE ${print(scalar.otherwise)} END`;
    }
    case 'coalesce':
      return `COALESCE(${scalar.operands.map(print).join(', ')})`;
    case 'subquery':
      return refuseSql('a subquery that has not been rewritten');
  }
}

export function sortKeySql({ column, descending, nullsFirst }: SortKey, spell: Speller): string {
  const nulls = nullsFirst === descending ? '' : ` NULLS ${nullsFirst ? 'FIRST' : 'LAST'}`;
  return `${spell(column)}${descending ? ' DESC' : ''}${nulls}`;
}
