import type { Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import { type ColumnEstimate, type ColumnSource, defaultWidth, distinctRows, MAX_ROWS, revised } from './estimate.js';
import { probeValues } from './probe-values.js';

const CONSTANT: ColumnEstimate = {
  id: -1,
  origin: { rows: MAX_ROWS, keys: [] },
  distinct: 1,
  domain: 1,
  guessed: false,
  nullFraction: 0,
  width: 0,
  sorted: false,
  values: undefined,
  storedValues: undefined,
  mean: undefined,
};

/** What is expected of an expression's values. */
export function estimateScalar(scalar: Scalar, source: ColumnSource): ColumnEstimate {
  if (scalar.kind === 'column') return source.column(scalar);
  const inputs = columnsOf(scalar).map((column) => source.column(column));
  const first = inputs.length === 1 ? inputs[0] : CONSTANT;
  const limit = mostResults(scalar, source);
  const distinct = Math.min(inputs.length === 1 ? first.distinct : distinctRows(inputs, MAX_ROWS), limit);
  const domain = Math.max(Math.min(first.domain, limit), distinct);
  return revised(first, {
    distinct,
    domain,
    width: defaultWidth(scalar.type),
    sorted: false,
    values: undefined,
    storedValues: undefined,
  });
}

function mostResults(scalar: Scalar, source: ColumnSource): number {
  if (scalar.kind === 'constant') return 1;
  if (scalar.type.kind === 'boolean') return 2;
  if (scalar.kind === 'column') return Infinity;
  if (scalar.kind === 'cast') return mostResults(scalar.operand, source);
  if (scalar.kind === 'case') {
    return scalar.branches.reduce(
      (results, { then }) => results + estimateScalar(then, source).distinct,
      estimateScalar(scalar.otherwise, source).distinct,
    );
  }
  const probe = probeValues(scalar, source);
  if (!probe) return Infinity;
  const results = new Set([...probe.exact.slice(1).map(({ result }) => result), ...probe.sampled]);
  // When most values repeat an earlier result, as the year of a date does, few results are left unseen.
  return results.size * 2 <= probe.exact.length + probe.sampled.length ? Math.max(results.size, 1) : Infinity;
}
