import {
  type Column,
  type Comparison,
  constantValue,
  MIRRORED_OPERATORS,
  type Scalar,
  type Value,
} from '@planisphere/cascades';
import type { OrderOperator } from '../../codegen/compare.js';
import { tabulate } from '../../expressions/tabulate.js';
import { domainOf, type Layout } from '../../values/form.js';

export interface Range {
  readonly kind: 'range';
  readonly column: Column;
  readonly low: number;
  readonly high: number;
  readonly outside: boolean;
}

/** A condition made of tests on columns' raw numbers, which SIMD kernels and cells' min/max can both answer. */
export type RangeTest =
  | Range
  | { readonly kind: 'less' | 'equal'; readonly left: Column; readonly right: Column; readonly negated: boolean }
  | { readonly kind: 'among'; readonly column: Column; readonly values: readonly number[] }
  | { readonly kind: 'null'; readonly column: Column; readonly negated: boolean }
  | { readonly kind: 'all' | 'any'; readonly parts: readonly RangeTest[] };

export interface TestedColumns {
  readonly rowCount: number;
  layoutOf(column: Column): Layout;
}

/** With more ranges than these, a bitmap is cheaper, or else one lookup for each row. */
const [FEW_RANGES, MAX_RANGES] = [3, 8];
const MAX_BITMAP_BITS = 2 ** 16;
const OPPOSITES = { '=': '<>', '<>': '=', '<': '>=', '<=': '>', '>': '<=', '>=': '<' } as const;

export function range(column: Column, low: number, high: number, outside = false): Range {
  return { kind: 'range', column, low, high, outside };
}

/** The greatest double below a finite one. */
function previousDouble(value: number): number {
  if (value === 0) return -Number.MIN_VALUE;
  const doubles = Float64Array.of(value);
  new BigInt64Array(doubles.buffer)[0] += value > 0 ? -1n : 1n;
  return doubles[0];
}

function comparedWithValue(
  column: Column,
  operator: OrderOperator,
  value: Value,
  { form }: Layout,
): RangeTest | undefined {
  const number = typeof value === 'boolean' ? Number(value) : value;
  if (typeof number !== 'number' || !Number.isFinite(number) || (form.kind !== 'integer' && form.kind !== 'float'))
    return undefined;
  if (operator === '=' || operator === '<>') return range(column, number, number, operator === '<>');
  const below = form.kind === 'float' ? previousDouble(number) : number - 1;
  const cut = operator === '<' || operator === '>=' ? below : number;
  if (operator === '<' || operator === '<=') return range(column, -Infinity, cut);
  // NaN is the greatest double, and is within no range.
  return form.kind === 'float' ? range(column, -Infinity, cut, true) : range(column, cut + 1, Infinity);
}

function comparedColumns(
  left: Column,
  operator: OrderOperator,
  right: Column,
  columns: TestedColumns,
): RangeTest | undefined {
  const [leftForm, rightForm] = [columns.layoutOf(left).form, columns.layoutOf(right).form];
  if (leftForm.kind !== 'integer' || rightForm.kind !== 'integer' || leftForm.lane !== rightForm.lane) return undefined;
  if (operator === '=' || operator === '<>') return { kind: 'equal', left, right, negated: operator === '<>' };
  const negated = operator === '<=' || operator === '>=';
  return operator === '<' || operator === '>='
    ? { kind: 'less', left, right, negated }
    : { kind: 'less', left: right, right: left, negated };
}

function comparisonTest(
  { operator, left, right }: Comparison,
  wanted: boolean,
  columns: TestedColumns,
): RangeTest | undefined {
  const [column, other] = left.kind === 'column' ? [left, right] : [right, left];
  const directed = column === left ? operator : MIRRORED_OPERATORS[operator];
  if (column.kind !== 'column' || directed === 'is not distinct from') return undefined;
  const tested = wanted ? directed : OPPOSITES[directed];
  if (other.kind === 'column') return comparedColumns(column, tested, other, columns);
  return other.kind === 'constant'
    ? comparedWithValue(column, tested, constantValue(other), columns.layoutOf(column))
    : undefined;
}

/** The test for being among some ascending integers, or for not being. */
function amongTest(
  column: Column,
  values: readonly number[],
  outside: boolean,
  { form }: Layout,
): RangeTest | undefined {
  const parts: Range[] = [];
  for (let start = 0, end = 1; start < values.length && parts.length <= MAX_RANGES; start = end++) {
    while (values[end] === values[end - 1] + 1) end++;
    parts.push(range(column, values[start], values[end - 1], outside));
  }
  const domain = domainOf(form);
  if (parts.length > FEW_RANGES && !outside && domain?.lane === 'int32') {
    const possible = values.filter((value) => value >= domain.min && value <= domain.max);
    if (possible[possible.length - 1] - possible[0] < MAX_BITMAP_BITS)
      return { kind: 'among', column, values: possible };
  }
  return parts.length > MAX_RANGES ? undefined : { kind: outside ? 'all' : 'any', parts };
}

function tabulatedTest(scalar: Scalar, wanted: boolean, columns: TestedColumns): RangeTest | undefined {
  const tabulation = tabulate(scalar, (column) => columns.layoutOf(column), columns.rowCount);
  if (!tabulation) return undefined;
  const { column, domain, results } = tabulation;
  const size = domain.max - domain.min + 1;
  const passing: number[] = [];
  for (let place = 0; place < size; place++) if (results[place] === wanted) passing.push(domain.min + place);
  const ranges = amongTest(column, passing, false, columns.layoutOf(column));
  return ranges && results[size] === wanted
    ? { kind: 'any', parts: [ranges, { kind: 'null', column, negated: false }] }
    : ranges;
}

function directTest(scalar: Scalar, wanted: boolean, columns: TestedColumns): RangeTest | undefined {
  switch (scalar.kind) {
    case 'column':
      return range(scalar, Number(wanted), Number(wanted));
    case 'comparison':
      return comparisonTest(scalar, wanted, columns);
    case 'not':
      return rangeTest(scalar.operand, columns, !wanted);
    case 'isNull':
      return scalar.operand.kind === 'column' ? { kind: 'null', column: scalar.operand, negated: !wanted } : undefined;
    case 'in': {
      if (scalar.operand.kind !== 'column' || columns.layoutOf(scalar.operand).form.kind !== 'integer')
        return undefined;
      const values = scalar.values.map((value) => Number(constantValue(value))).sort((a, b) => a - b);
      return values.length > 0 && values.every(Number.isSafeInteger)
        ? amongTest(scalar.operand, values, !wanted, columns.layoutOf(scalar.operand))
        : undefined;
    }
    case 'and':
    case 'or': {
      const parts: RangeTest[] = [];
      for (const operand of scalar.operands) {
        const part = rangeTest(operand, columns, wanted);
        if (!part) return undefined;
        parts.push(part);
      }
      return (scalar.kind === 'and') === wanted ? allOf(parts) : { kind: 'any', parts };
    }
    default:
      return undefined;
  }
}

/** The test that holds for just the rows where a condition is TRUE, or FALSE, if there is one. No test passes a NULL but `null`. */
export function rangeTest(condition: Scalar, columns: TestedColumns, wanted = true): RangeTest | undefined {
  return directTest(condition, wanted, columns) ?? tabulatedTest(condition, wanted, columns);
}

/** With the ranges of each column intersected. */
export function allOf(tests: readonly RangeTest[]): RangeTest {
  const parts = new Map<unknown, RangeTest>();
  for (const test of tests.flatMap((part) => (part.kind === 'all' ? part.parts : [part]))) {
    const key = test.kind === 'range' && !test.outside ? test.column.id : test;
    const other = parts.get(key);
    const meets = test.kind === 'range' && other?.kind === 'range' && other !== test;
    parts.set(key, meets ? range(test.column, Math.max(test.low, other.low), Math.min(test.high, other.high)) : test);
  }
  return { kind: 'all', parts: [...parts.values()] };
}

/** False only if no row can pass, of those whose columns are within the given bounds. */
export function mayPass(
  test: RangeTest,
  boundsOf: (column: Column) => { min: number; max: number } | undefined,
): boolean {
  switch (test.kind) {
    case 'range': {
      const bounds = boundsOf(test.column);
      if (!bounds) return true;
      return test.outside
        ? bounds.min < test.low || bounds.max > test.high
        : bounds.min <= test.high && bounds.max >= test.low;
    }
    case 'among': {
      const bounds = boundsOf(test.column);
      return !bounds || test.values.some((value) => value >= bounds.min && value <= bounds.max);
    }
    case 'all':
      return test.parts.every((part) => mayPass(part, boundsOf));
    case 'any':
      return test.parts.some((part) => mayPass(part, boundsOf));
    default:
      return true;
  }
}
