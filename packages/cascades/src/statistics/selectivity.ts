import { constantValue } from '../scalar/constant.js';
import type { Column, ColumnId, Comparison, Constant, Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import type { Value } from '../types/value.js';
import { equalitySelectivity } from './equality.js';
import type { ColumnEstimate, ColumnSource } from './estimate.js';
import { probeValues } from './probe-values.js';
import { estimateScalar } from './scalar-estimate.js';

const RANGE_SELECTIVITY = 1 / 3;
const PATTERN_SELECTIVITY = 0.05;
const UNKNOWN_SELECTIVITY = 0.5;

type Bound = Comparison & { readonly left: Column; readonly right: Constant };

/** The share of the rows that meet all the conditions. Bounds on one column are combined into a range. */
export function selectivityOfAll(conditions: readonly Scalar[], source: ColumnSource): number {
  if (conditions.length === 1) return selectivityOf(conditions[0], source);
  let selectivity = 1;
  const ranges = new Map<ColumnId, { from: number; to: number }>();
  for (const condition of conditions) {
    const range = isBound(condition) && rangeOf(condition, source.column(condition.left));
    if (range) {
      const { from, to } = ranges.get(condition.left.id) ?? range;
      ranges.set(condition.left.id, { from: Math.max(from, range.from), to: Math.min(to, range.to) });
    } else {
      selectivity *= selectivityOf(condition, source);
    }
  }
  for (const { from, to } of ranges.values()) selectivity *= clampShare(to - from);
  return selectivity;
}

/** The share of the rows for which the condition is true. */
export function selectivityOf(condition: Scalar, source: ColumnSource): number {
  switch (condition.kind) {
    case 'constant':
      return condition.literal === true ? 1 : 0;
    case 'and':
      return selectivityOfAll(condition.operands, source);
    case 'or':
      return disjunctionSelectivity(condition.operands, source);
    case 'not':
      return clampShare(knownShare(condition.operand, source) - selectivityOf(condition.operand, source));
    case 'isNull':
      return estimateScalar(condition.operand, source).nullFraction;
    case 'column':
      return source.column(condition).values?.shareEqualTo(true) ?? UNKNOWN_SELECTIVITY;
    case 'in': {
      const operand = estimateScalar(condition.operand, source);
      const listed = condition.values.reduce((share, value) => share + shareEqualTo(operand, value), 0);
      const guess = Math.min(listed, 1 - operand.nullFraction);
      return condition.operand.kind === 'column' ? guess : probedSelectivity(condition, source, guess);
    }
    case 'comparison': {
      const guess = comparisonSelectivity(condition, source);
      return condition.left.kind === 'column' ? guess : probedSelectivity(condition, source, guess);
    }
    default: {
      const isPattern = condition.kind === 'call' && condition.args[0]?.type.kind === 'text';
      return probedSelectivity(condition, source, isPattern ? PATTERN_SELECTIVITY : UNKNOWN_SELECTIVITY);
    }
  }
}

function clampShare(share: number): number {
  return Math.min(Math.max(share, 0), 1);
}

/** The share of the rows for which the condition is not NULL. */
function knownShare(condition: Scalar, source: ColumnSource): number {
  if (condition.kind === 'isNull') return 1;
  return columnsOf(condition).reduce((share, column) => share * (1 - source.column(column).nullFraction), 1);
}

/** Tests of one column tend to exclude each other; tests of several are taken to be independent. */
function disjunctionSelectivity(operands: readonly Scalar[], source: ColumnSource): number {
  const shares = operands.map((operand) => selectivityOf(operand, source));
  const first = soleColumnOf(operands[0]);
  if (first && operands.every((operand) => soleColumnOf(operand)?.id === first.id)) {
    return clampShare(shares.reduce((sum, share) => sum + share));
  }
  return 1 - shares.reduce((neither, share) => neither * (1 - share), 1);
}

export function soleColumnOf(scalar: Scalar): Column | undefined {
  if (scalar.kind === 'comparison' && scalar.left.kind === 'column' && scalar.right.kind === 'constant') {
    return scalar.left;
  }
  const columns = columnsOf(scalar);
  return columns.length === 1 ? columns[0] : undefined;
}

function isBound(scalar: Scalar): scalar is Bound {
  return scalar.kind === 'comparison' && scalar.left.kind === 'column' && scalar.right.kind === 'constant';
}

/** The rows within a bound, as an interval of the column's rows in ascending order. */
function rangeOf({ operator, right }: Bound, column: ColumnEstimate): { from: number; to: number } | undefined {
  const isUpper = operator === '<' || operator === '<=';
  if ((!isUpper && operator !== '>' && operator !== '>=') || right.literal === null) return undefined;
  const below = shareBelow(column, constantValue(right), operator === '<=' || operator === '>');
  if (below === undefined) return undefined;
  return isUpper ? { from: 0, to: below } : { from: below, to: 1 - column.nullFraction };
}

/** Of positive values with only a known mean, the exponential distribution assumes the least. */
function shareBelow({ values, mean }: ColumnEstimate, value: Value, inclusive: boolean): number | undefined {
  if (values?.isOrdered) return values.shareBelow(value, inclusive);
  return mean === undefined ? undefined : clampShare(-Math.expm1(-Number(value) / mean) || 0);
}

function shareEqualTo({ values, nullFraction, distinct }: ColumnEstimate, value: Constant): number {
  if (value.literal === null) return 0;
  return values ? values.shareEqualTo(constantValue(value)) : (1 - nullFraction) / distinct;
}

function comparisonSelectivity(comparison: Comparison, source: ColumnSource): number {
  const { operator, left, right } = comparison;
  if (operator !== '=' && operator !== '<>' && operator !== 'is not distinct from') {
    const range = isBound(comparison) && rangeOf(comparison, source.column(comparison.left));
    return range ? clampShare(range.to - range.from) : RANGE_SELECTIVITY;
  }
  const [a, b] = [estimateScalar(left, source), estimateScalar(right, source)];
  const equal = right.kind === 'constant' ? shareEqualTo(a, right) : equalitySelectivity([a, b]);
  if (operator === '<>') return clampShare((1 - a.nullFraction) * (1 - b.nullFraction) - equal);
  return operator === '=' ? equal : clampShare(equal + a.nullFraction * b.nullFraction);
}

/** Falls back on `guess` without statistics, and below what the histogram can resolve. */
function probedSelectivity(condition: Scalar, source: ColumnSource, guess: number): number {
  const probe = probeValues(condition, source);
  if (!probe) return guess;
  const { exact, sampled, restShare } = probe;
  const exactShare = exact.reduce((sum, { result, share }) => (result === true ? sum + share : sum), 0);
  const hits = sampled.filter((result) => result === true).length;
  const sampledShare = hits > 0 ? hits / sampled.length : Math.min(guess, 0.5 / sampled.length);
  return clampShare(exactShare + restShare * sampledShare);
}
