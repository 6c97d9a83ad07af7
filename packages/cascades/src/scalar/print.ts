import { isNumericType } from '../types/coercion.js';
import { formatValue } from '../types/format.js';
import { typeName } from '../types/type-name.js';
import { constantValue } from './constant.js';
import type { Call, Column, Constant, InList, Scalar } from './scalar.js';

const MAX_PRINTED_VALUES = 20;

const PRECEDENCE = { or: 1, and: 2, not: 3, test: 4, operator: 5, sum: 6, product: 7, prefix: 8, atom: 9 };

const INFIX_PRECEDENCE = new Map([
  ['like', PRECEDENCE.test],
  ['ilike', PRECEDENCE.test],
  ['+', PRECEDENCE.sum],
  ['-', PRECEDENCE.sum],
  ['*', PRECEDENCE.product],
  ['/', PRECEDENCE.product],
  ['divide', PRECEDENCE.product],
  ['%', PRECEDENCE.product],
]);

function callPrecedence({ name, args }: Call): number {
  const isSymbol = !/^\w/.test(name);
  if (args.length === 1) return isSymbol ? PRECEDENCE.prefix : PRECEDENCE.atom;
  return INFIX_PRECEDENCE.get(name) ?? (isSymbol ? PRECEDENCE.operator : PRECEDENCE.atom);
}

function precedenceOf(scalar: Scalar): number {
  switch (scalar.kind) {
    case 'or':
    case 'and':
    case 'not':
      return PRECEDENCE[scalar.kind];
    case 'comparison':
    case 'isNull':
    case 'in':
      return PRECEDENCE.test;
    case 'call':
      return callPrecedence(scalar);
    default:
      return PRECEDENCE.atom;
  }
}

function printConstant(scalar: Constant): string {
  const value = constantValue(scalar);
  if (value === null || typeof value === 'boolean') return String(value).toUpperCase();
  const text = formatValue(value, scalar.type);
  if (isNumericType(scalar.type) && /\d$/.test(text)) return text;
  const string = `'${text.replaceAll("'", "''")}'`;
  return scalar.type.kind === 'text' || scalar.type.kind === 'unknown' ? string : `${typeName(scalar.type)} ${string}`;
}

function printValues({ values }: InList, maxValues: number): string {
  const shown = values.slice(0, maxValues).map(printConstant).join(', ');
  return values.length > maxValues ? `${shown}, ... ${values.length - maxValues} more` : shown;
}

/** The scalar as SQL, for people to read. IN lists are cut short after `maxValues`. */
export function printScalar(
  scalar: Scalar,
  nameOf: (column: Column) => string = (column) => column.name,
  maxValues = MAX_PRINTED_VALUES,
): string {
  const print = (operand: Scalar): string => printScalar(operand, nameOf, maxValues);
  const precedence = precedenceOf(scalar);
  const inner = (operand: Scalar, least = precedence + 1): string =>
    precedenceOf(operand) < least ? `(${print(operand)})` : print(operand);
  switch (scalar.kind) {
    case 'column':
      return nameOf(scalar);
    case 'constant':
      return printConstant(scalar);
    case 'call': {
      const { name, args } = scalar;
      if (precedence === PRECEDENCE.atom) return `${name}(${args.map(print).join(', ')})`;
      if (precedence === PRECEDENCE.prefix) return `${name}${inner(args[0])}`;
      return `${inner(args[0], precedence)} ${name === 'divide' ? '/' : name.toUpperCase()} ${inner(args[1])}`;
    }
    case 'cast':
      return `CAST(${print(scalar.operand)} AS ${typeName(scalar.type)})`;
    case 'comparison':
      return `${inner(scalar.left)} ${scalar.operator.toUpperCase()} ${inner(scalar.right)}`;
    case 'and':
    case 'or':
      return scalar.operands.map((operand) => inner(operand, PRECEDENCE.not)).join(` ${scalar.kind.toUpperCase()} `);
    case 'not':
      if (scalar.operand.kind === 'isNull') return `${inner(scalar.operand.operand, PRECEDENCE.operator)} IS NOT NULL`;
      return `NOT ${inner(scalar.operand, PRECEDENCE.operator)}`;
    case 'isNull':
      return `${inner(scalar.operand)} IS NULL`;
    case 'in':
      return `${inner(scalar.operand)} IN (${printValues(scalar, maxValues)})`;
    case 'case': {
      const branches = scalar.branches.map(({ when, then }) => `WHEN ${print(when)} THEN ${print(then)}`);
      return `CASE ${branches.join(' ')} ELSE ${print(scalar.otherwise)} END`;
    }
    case 'coalesce':
      return `COALESCE(${scalar.operands.map(print).join(', ')})`;
    case 'subquery':
      return `${scalar.mode.toUpperCase()} SUBQUERY(${print(scalar.body)})`;
  }
}
