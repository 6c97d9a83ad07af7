import { mayFail } from '../functions/calls.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import { containsScalar } from '../scalar/traversal.js';
import { clampRows, type ColumnEstimate, type ColumnSource, type Estimate, revised, thinned } from './estimate.js';
import { selectivityOf, selectivityOfAll, soleColumnOf } from './selectivity.js';

const CALL_EFFORT = 20;

/** The rows of `input` that meet all the conditions. */
export class FilterEstimate implements Estimate {
  readonly rows: number;

  constructor(
    private readonly input: Estimate,
    private readonly conditions: readonly Scalar[],
  ) {
    this.rows = clampRows(input.rows * selectivityOfAll(conditions, input));
  }

  column(column: Column): ColumnEstimate {
    const before = this.input.column(column);
    const own = this.conditions.filter((condition) => soleColumnOf(condition)?.id === column.id);
    if (own.length === 0) return thinned(before, this.input.rows, this.rows);
    const passing = selectivityOfAll(own, this.input);
    return thinned(narrowed(before, own, passing), this.input.rows * passing, this.rows);
  }
}

/** The column after conditions on it alone, which `passing` of the rows meet. */
function narrowed(column: ColumnEstimate, conditions: readonly Scalar[], passing: number): ColumnEstimate {
  if (conditions.some((condition) => condition.kind === 'isNull')) {
    return revised(column, { distinct: 1, domain: 1, nullFraction: 1, values: undefined });
  }
  const kept = Math.min(passing / (1 - column.nullFraction) || 0, 1);
  const listed = conditions.reduce((least, condition) => Math.min(least, listedValues(condition)), Infinity);
  const domain = Math.max(listed < Infinity ? Math.min(listed, column.domain) : column.domain * kept, 1);
  const distinct = Math.max((domain * column.distinct) / column.domain, 1);
  const guessed = column.guessed && listed === Infinity;
  return revised(column, {
    distinct,
    domain,
    guessed,
    nullFraction: 0,
    values: kept > 0.9 ? column.values : undefined,
  });
}

function listedValues(condition: Scalar): number {
  if (condition.kind === 'in' && condition.operand.kind === 'column') return condition.values.length;
  const isEquality = condition.kind === 'comparison' && condition.operator === '=' && condition.left.kind === 'column';
  return isEquality ? 1 : Infinity;
}

/**
 * The conditions in the order that discards rows with least work. Those that may fail go last and keep their order,
 * since an earlier one may guard them.
 */
export function inEvaluationOrder(conditions: readonly Scalar[], source: ColumnSource): readonly Scalar[] {
  if (conditions.length < 2) return conditions;
  return conditions
    .map((condition) => ({ condition, rank: mayFail(condition) ? -1 : discardedPerEffort(condition, source) }))
    .sort((a, b) => b.rank - a.rank)
    .map(({ condition }) => condition);
}

function discardedPerEffort(condition: Scalar, source: ColumnSource): number {
  const effort = containsScalar(condition, (scalar) => scalar.kind === 'call') ? CALL_EFFORT : 1;
  return (1 - selectivityOf(condition, source)) / effort;
}
