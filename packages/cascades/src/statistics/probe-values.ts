import { PlanisphereError } from '../errors.js';
import { isVolatile } from '../functions/calls.js';
import { compileScalar } from '../scalar/compile.js';
import type { Scalar } from '../scalar/scalar.js';
import { columnsOf } from '../scalar/traversal.js';
import type { Value } from '../types/value.js';
import type { ColumnSource } from './estimate.js';

/** With fewer bounds than this, a histogram is no sample of its column. */
const MIN_SAMPLE = 8;
const NEGLIGIBLE_SHARE = 0.01;

/** An expression's results on the values that its column's statistics list. */
export interface Probe {
  /** For NULL and each of the most common values, with its share of all rows. */
  readonly exact: readonly { readonly result: Value; readonly share: number }[];
  /** For the histogram's bounds, which stand for `restShare` of the rows. */
  readonly sampled: readonly Value[];
  readonly restShare: number;
}

/** Runs an expression of one column on its statistics. That covers LIKE, casts and functions with no rule for each. */
export function probeValues(scalar: Scalar, source: ColumnSource): Probe | undefined {
  const columns = columnsOf(scalar);
  if (columns.length !== 1) return undefined;
  const { storedValues: values, nullFraction } = source.column(columns[0]);
  if (!values || isVolatile(scalar)) return undefined;
  const { common, bounds, restShare } = values;
  if (bounds.length < MIN_SAMPLE && restShare > NEGLIGIBLE_SHARE) return undefined;
  try {
    const evaluate = compileScalar(scalar, () => 0);
    const exact = [{ result: evaluate([null]), share: nullFraction }];
    for (const [value, share] of common) exact.push({ result: evaluate([value]), share });
    return { exact, sampled: bounds.map((bound) => evaluate([bound])), restShare };
  } catch (error) {
    // The query may never meet the value that failed.
    if (error instanceof PlanisphereError) return undefined;
    throw error;
  }
}
