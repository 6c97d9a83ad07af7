import type { ColumnSet } from '../algebra/column-set.js';
import { freeColumns } from '../algebra/logical-properties.js';
import { failsItself, isVolatile } from '../functions/calls.js';
import { FALSE } from '../scalar/constant.js';
import { scalarKey } from '../scalar/key.js';
import type { Assignment, Column, ColumnId, Constant, Scalar } from '../scalar/scalar.js';
import { containsScalar, operandsOf, substitute } from '../scalar/traversal.js';
import { BOOLEAN } from '../types/data-type.js';

/** Inlining grows no expression past this many nodes, or nested projections could double it at each level. */
const MAX_INLINED_SIZE = 128;

const FAIL_ONLY_ON_OVERFLOW = new Set(['+', '-', '*', 'abs']);

export function isConstant(scalar: Scalar): scalar is Constant {
  return scalar.kind === 'constant';
}

export function isNullConstant(scalar: Scalar): boolean {
  return scalar.kind === 'constant' && scalar.literal === null;
}

export function hasSubquery(scalar: Scalar): boolean {
  return containsScalar(scalar, (node) => node.kind === 'subquery');
}

export function reads(scalar: Scalar, columns: ColumnSet): boolean {
  return freeColumns(scalar).intersects(columns);
}

export function conjunctsOf(condition: Scalar): readonly Scalar[] {
  return condition.kind === 'and' ? condition.operands : [condition];
}

/** `condition IS TRUE`. */
export function isTrue(condition: Scalar): Scalar {
  return { kind: 'coalesce', operands: [condition, FALSE], type: BOOLEAN };
}

/**
 * Whether the expression fails on ordinary values, as a division or a cast from text does. People guard such
 * expressions, so the rewrites do not move them onto more rows. Overflow of plain arithmetic does not count.
 */
export function isPartial(scalar: Scalar): boolean {
  return containsScalar(
    scalar,
    (node) => failsItself(node) && !(node.kind === 'call' && FAIL_ONLY_ON_OVERFLOW.has(node.name)),
  );
}

/** Whether the expression can be computed from any row that has the columns, without harm. */
export function isFunctionOf(scalar: Scalar, columns: ColumnSet): boolean {
  return freeColumns(scalar).isSubsetOf(columns) && !isPartial(scalar) && !isVolatile(scalar);
}

/** The items that pass the test, and the rest. */
export function partition<Item>(items: readonly Item[], test: (item: Item) => boolean): [Item[], Item[]] {
  const passed: Item[] = [];
  const rest: Item[] = [];
  for (const item of items) (test(item) ? passed : rest).push(item);
  return [passed, rest];
}

/** Both lists of conditions, in order, without those of the second that are in the first. */
export function mergeConditions(first: readonly Scalar[], second: readonly Scalar[]): readonly Scalar[] {
  if (first.length === 0) return second;
  const known = new Set(first.map(scalarKey));
  return first.concat(second.filter((condition) => !known.has(scalarKey(condition)) || isVolatile(condition)));
}

/** Replaces each of `columns` by the value in the same position. */
export function replacing(columns: readonly Column[], values: readonly Scalar[]): (scalar: Scalar) => Scalar {
  const replacements = new Map(columns.map((column, position) => [column.id, values[position]]));
  return (scalar) => substitute(scalar, replacements);
}

/** Writes a projection's expressions in place of its columns. */
export class Inliner {
  private readonly values = new Map<ColumnId, Scalar>();

  constructor(assignments: readonly Assignment[]) {
    for (const { column, value } of assignments) this.values.set(column.id, value);
  }

  /** Whether what the expression reads can be computed again, and on other rows, without harm. */
  readonly accepts = (scalar: Scalar): boolean => {
    let size: number | undefined;
    return !containsScalar(scalar, (node) => {
      const value = node.kind === 'column' ? this.values.get(node.id) : undefined;
      if (!value || value.kind === 'column' || isConstant(value)) return false;
      size = (size ?? sizeOf(scalar)) + sizeOf(value) - 1;
      return size > MAX_INLINED_SIZE || isVolatile(value) || isPartial(value);
    });
  };

  readonly inline = (scalar: Scalar): Scalar => substitute(scalar, this.values);
}

function sizeOf(scalar: Scalar): number {
  return operandsOf(scalar).reduce((size, operand) => size + sizeOf(operand), 1);
}
