import { BINARY_PRECEDENCE, Precedence, UNARY_PRECEDENCE } from '../precedence.js';
import type { BinaryOperation, Case, Cast, Expression, TypeName } from '../tree/expressions.js';
import { printCall } from './calls.js';
import { printSubquery } from './queries.js';
import { bracketed, commas, printName, printPath, quoteName, quoteString, words } from './words.js';

export function printExpression(node: Expression): string {
  switch (node.kind) {
    case 'null':
    case 'default':
      return node.kind.toUpperCase();
    case 'boolean':
      return node.value ? 'TRUE' : 'FALSE';
    case 'number':
      return node.text;
    case 'string':
      return quoteString(node.value);
    case 'parameter':
      return `$${node.position}`;
    case 'column':
      return printPath(node);
    case 'star':
      return [...node.qualifiers.map(printName), '*'].join('.');
    case 'unary': {
      if (node.operator === 'not') return `NOT ${operand(node.operand, Precedence.not)}`;
      // Without parentheses, a minus sign would become part of the number.
      const isNumber = node.operand.kind === 'number';
      return node.operator + (isNumber ? `(${node.operand.text})` : operand(node.operand, Precedence.cast));
    }
    case 'binary':
      return printBinary(node);
    case 'logical':
      return node.operands
        .map((item) => operand(item, Precedence[node.operator] + 1))
        .join(` ${node.operator.toUpperCase()} `);
    case 'is':
      return words(operand(node.operand, Precedence.is + 1), 'IS', node.negated && 'NOT', node.test.toUpperCase());
    case 'between':
      return words(
        negatable(node),
        'BETWEEN',
        node.symmetric && 'SYMMETRIC',
        printArithmetic(node.low),
        'AND',
        printArithmetic(node.high),
      );
    case 'like':
      return words(
        negatable(node),
        node.operator.toUpperCase(),
        printArithmetic(node.pattern),
        node.escape && `ESCAPE ${printArithmetic(node.escape)}`,
      );
    case 'inList':
      return `${negatable(node)} IN ${bracketed(node.items, printExpression)}`;
    case 'inQuery':
      return `${negatable(node)} IN ${printSubquery(node.query)}`;
    case 'quantifiedQuery':
    case 'quantifiedArray': {
      const right = node.kind === 'quantifiedQuery' ? printSubquery(node.query) : `(${printExpression(node.array)})`;
      return words(
        operand(node.operand, Precedence.other + 1),
        `${node.operator} ${node.quantifier}`.toUpperCase(),
        right,
      );
    }
    case 'exists':
      return `EXISTS ${printSubquery(node.query)}`;
    case 'subquery':
      return printSubquery(node.query);
    case 'case':
      return printCase(node);
    case 'cast':
      return printCast(node);
    case 'collate':
      return `${operand(node.operand, Precedence.collate)} COLLATE "${node.collation.text.replaceAll('"', '""')}"`;
    case 'call':
      return printCall(node);
    case 'row':
      return `${node.items.length < 2 ? 'ROW' : ''}(${commas(node.items, printExpression)})`;
    case 'array':
      return `ARRAY[${commas(node.items, printExpression)}]`;
  }
}

/** A keyword and its expression, or nothing if there is none. */
export function printAfter(keyword: string, node: Expression | undefined): string {
  return node === undefined ? '' : `${keyword} ${printExpression(node)}`;
}

/** An expression that can stand before `AND`, `IN` or `NOT` without taking it in. */
export function printArithmetic(node: Expression): string {
  return operand(node, Precedence.membership + 1);
}

function precedenceOf(node: Expression): number {
  if (node.kind === 'binary') return BINARY_PRECEDENCE[node.operator];
  if (node.kind === 'unary') return UNARY_PRECEDENCE[node.operator];
  if (node.kind === 'logical') return Precedence[node.operator];
  if (node.kind === 'number' && node.text.startsWith('-')) return Precedence.sign;
  return KIND_PRECEDENCE[node.kind] ?? Precedence.primary;
}

const KIND_PRECEDENCE: Partial<Record<Expression['kind'], number>> = {
  is: Precedence.is,
  quantifiedQuery: Precedence.comparison,
  quantifiedArray: Precedence.comparison,
  between: Precedence.membership,
  like: Precedence.membership,
  inList: Precedence.membership,
  inQuery: Precedence.membership,
  collate: Precedence.collate,
};

/** In parentheses, unless it binds at least as tightly as the given level. */
function operand(node: Expression, level: number): string {
  return precedenceOf(node) < level ? `(${printExpression(node)})` : printExpression(node);
}

function negatable(node: { readonly operand: Expression; readonly negated: boolean }): string {
  return words(printArithmetic(node.operand), node.negated && 'NOT');
}

function printBinary({ operator, left, right }: BinaryOperation): string {
  const level = BINARY_PRECEDENCE[operator];
  const isAssociative = level > Precedence.comparison;
  return `${operand(left, isAssociative ? level : level + 1)} ${operator.toUpperCase()} ${operand(right, level + 1)}`;
}

function printCase(node: Case): string {
  const branches = node.branches.map(({ condition, result }) =>
    words(printAfter('WHEN', condition), printAfter('THEN', result)),
  );
  return words(
    printAfter('CASE', node.operand) || 'CASE',
    branches.join(' '),
    printAfter('ELSE', node.otherwise),
    'END',
  );
}

function printCast({ operand: value, type }: Cast): string {
  // An interval's fields say how its text is read only in the literal form.
  if (value.kind === 'string' && type.intervalFields && type.modifiers.length === 0 && !type.array) {
    return `INTERVAL ${quoteString(value.value)} ${printIntervalFields(type)}`;
  }
  return `CAST(${printExpression(value)} AS ${printType(type)})`;
}

export function printType(type: TypeName): string {
  const name = type.name === 'time' ? type.name : quoteName(type.name);
  const modifiers = bracketed(type.modifiers, String);
  const base =
    type.intervalFields?.to === 'second'
      ? `${name} ${printIntervalFields(type)}${modifiers}`
      : words(name + modifiers, printIntervalFields(type));
  return type.array ? `${base}[]` : base;
}

function printIntervalFields({ intervalFields: fields }: TypeName): string {
  return fields ? words(fields.from, fields.to !== fields.from && `to ${fields.to}`).toUpperCase() : '';
}
