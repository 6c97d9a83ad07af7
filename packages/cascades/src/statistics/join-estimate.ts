import type { JoinType } from '../algebra/logical-plan.js';
import type { JoinKey } from '../plan/physical-plan.js';
import type { Scalar } from '../scalar/scalar.js';
import { compositeCorrection, equalitySelectivity } from './equality.js';
import { type ColumnSource, distinctRows } from './estimate.js';
import { estimateScalar } from './scalar-estimate.js';
import { selectivityOfAll } from './selectivity.js';

/** Nobody asks for the rows without a match when there are none, however complete the match looks. */
const MIN_UNMATCHED = 0.05;

/** How one row of a join's left side fares against the right side. */
export interface Matches {
  /** The share of the right side's rows that it matches, on average. */
  readonly selectivity: number;
  /** The chance that it has any match. */
  readonly matched: number;
  readonly unmatched: number;
}

export function estimateMatches(
  keys: readonly JoinKey[],
  conditions: readonly Scalar[],
  rightRows: number,
  source: ColumnSource,
): Matches {
  const left = keys.map((key) => estimateScalar(key.left, source));
  const right = keys.map((key) => estimateScalar(key.right, source));
  const keysMatch = left.reduce(
    (product, column, position) => product * equalitySelectivity([column, right[position]]),
    compositeCorrection(left, right),
  );
  const othersMatch = selectivityOfAll(conditions, source);
  const rightKeys = distinctRows(right, rightRows);
  const anyOfSameKey = -Math.expm1((rightRows / rightKeys) * Math.log1p(-othersMatch));
  const matched = Math.min(rightKeys * keysMatch, 1) * anyOfSameKey;
  return { selectivity: keysMatch * othersMatch, matched, unmatched: Math.max(1 - matched, MIN_UNMATCHED) };
}

/** The rows that a join gives for each row of its left side. */
export function fanOut(type: JoinType, matches: Matches, leftRows: number, rightRows: number): number {
  const pairs = rightRows * matches.selectivity;
  switch (type) {
    case 'inner':
      return pairs;
    case 'left':
      return Math.max(pairs + 1 - matches.matched, 1);
    case 'full':
      return pairs + 1 - matches.matched + Math.max(rightRows / leftRows - pairs, 0);
    case 'semi':
      return matches.matched;
    case 'anti':
      return matches.unmatched;
    case 'single':
    case 'mark':
      return 1;
  }
}
