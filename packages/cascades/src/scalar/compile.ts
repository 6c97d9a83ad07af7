import { PlanisphereError } from '../errors.js';
import { implementCall } from '../functions/calls.js';
import { implementCast } from '../types/cast.js';
import { comparatorFor, equalityKeyFor } from '../types/order.js';
import type { Value } from '../types/value.js';
import { constantValue } from './constant.js';
import type { Call, Column, Comparison, ComparisonOperator, InList, Scalar } from './scalar.js';
import { onlyDeclared } from '../types/failures.js';

/** Where a row holds each column: the row's columns in order, or a function that gives a column's position. */
export type RowLayout = readonly Column[] | ((column: Column) => number);

type Evaluator = (row: readonly Value[]) => Value;

const ORDER_TESTS: Readonly<Record<ComparisonOperator, (order: number) => boolean>> = {
  '=': (order) => order === 0,
  '<>': (order) => order !== 0,
  '<': (order) => order < 0,
  '<=': (order) => order <= 0,
  '>': (order) => order > 0,
  '>=': (order) => order >= 0,
  'is not distinct from': (order) => order === 0,
};

function callEvaluator(call: Call, args: readonly Evaluator[]): Evaluator {
  if (call.declared) throw onlyDeclared(`function ${call.name}`);
  const { strict, run } = implementCall(
    call.name,
    call.args.map((arg) => arg.type),
    call.type,
  );
  const [first, second] = args;
  if (strict && args.length === 1) {
    return (row) => {
      const a = first(row);
      return a === null ? null : run(a);
    };
  }
  if (strict && args.length === 2) {
    return (row) => {
      const a = first(row);
      const b = second(row);
      return a === null || b === null ? null : run(a, b);
    };
  }
  return (row) => {
    const values = args.map((arg) => arg(row));
    return strict && values.includes(null) ? null : run(...values);
  };
}

function comparisonEvaluator({ operator, left: { type } }: Comparison, left: Evaluator, right: Evaluator): Evaluator {
  const order = comparatorFor(type);
  const test = ORDER_TESTS[operator];
  const nullsAreEqual = operator === 'is not distinct from';
  return (row) => {
    const a = left(row);
    const b = right(row);
    if (a === null || b === null) return nullsAreEqual ? a === b : null;
    return test(order(a, b));
  };
}

/** `decisive` is the operand value that settles the result: FALSE for AND, TRUE for OR. */
function junctionEvaluator(operands: readonly Evaluator[], decisive: boolean): Evaluator {
  return (row) => {
    let result: Value = !decisive;
    for (const operand of operands) {
      const value = operand(row);
      if (value === decisive) return decisive;
      if (value === null) result = null;
    }
    return result;
  };
}

function inListEvaluator(list: InList, operand: Evaluator): Evaluator {
  const keyOf = equalityKeyFor(list.operand.type);
  const members = new Set(list.values.map((value) => keyOf(constantValue(value))));
  return (row) => {
    const value = operand(row);
    return value === null ? null : members.has(keyOf(value));
  };
}

function coalesceEvaluator(operands: readonly Evaluator[]): Evaluator {
  return (row) => {
    for (const operand of operands) {
      const value = operand(row);
      if (value !== null) return value;
    }
    return null;
  };
}

function slotOf(column: Column, layout: RowLayout): number {
  if (typeof layout === 'function') return layout(column);
  const slot = layout.findIndex(({ id }) => id === column.id);
  if (slot < 0) throw new PlanisphereError('INVALID_ARGUMENT', `the row's layout lacks the column ${column.name}`);
  return slot;
}

/** A function that evaluates the scalar on a row. */
export function compileScalar(scalar: Scalar, layout: RowLayout): Evaluator {
  const compile = (operand: Scalar): Evaluator => compileScalar(operand, layout);
  switch (scalar.kind) {
    case 'column': {
      const slot = slotOf(scalar, layout);
      return (row) => row[slot];
    }
    case 'constant': {
      const value = constantValue(scalar);
      return () => value;
    }
    case 'call':
      return callEvaluator(scalar, scalar.args.map(compile));
    case 'cast': {
      const operand = compile(scalar.operand);
      const convert = implementCast(scalar.operand.type, scalar.type);
      return (row) => convert(operand(row));
    }
    case 'comparison':
      return comparisonEvaluator(scalar, compile(scalar.left), compile(scalar.right));
    case 'and':
    case 'or':
      return junctionEvaluator(scalar.operands.map(compile), scalar.kind === 'or');
    case 'not': {
      const operand = compile(scalar.operand);
      return (row) => {
        const value = operand(row);
        return value === null ? null : !value;
      };
    }
    case 'isNull': {
      const operand = compile(scalar.operand);
      return (row) => operand(row) === null;
    }
    case 'in':
      return inListEvaluator(scalar, compile(scalar.operand));
    case 'case': {
      const branches = scalar.branches.map(({ when, then }) => ({ when: compile(when), then: compile(then) }));
      const otherwise = compile(scalar.otherwise);
      return (row) => (branches.find(({ when }) => when(row) === true)?.then ?? otherwise)(row);
    }
    case 'coalesce':
      return coalesceEvaluator(scalar.operands.map(compile));
    case 'subquery':
      throw new PlanisphereError('INTERNAL', 'a subquery cannot be evaluated on one row');
  }
}

function rejectColumn(column: Column): never {
  throw new PlanisphereError('INTERNAL', `a constant expression reads the column ${column.name}`);
}

/** The value of a scalar that reads no column. It throws what the scalar would throw in a query. */
export function evaluateConstant(scalar: Scalar): Value {
  return scalar.kind === 'constant' ? constantValue(scalar) : compileScalar(scalar, rejectColumn)([]);
}
