import { mayFail } from '../functions/calls.js';
import type { Column, Scalar } from '../scalar/scalar.js';
import { containsScalar } from '../scalar/traversal.js';
import {
  clampRows,
  type ColumnEstimate,
  type ColumnSource,
  type Estimate,
  restricted,
  revised,
  thinned,
} from './estimate.js';
import { selectivityOf, selectivityOfAll, soleColumnOf } from './selectivity.js';

const CALL_EFFORT = 20;
/** A filter that keeps this share of a column's values leaves their distribution as it was. */
const NEARLY_ALL = 0.9;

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
    const { input, conditions, rows } = this;
    const own = conditions.filter((condition) => soleColumnOf(condition)?.id === column.id);
    const passing = own.length > 0 ? selectivityOfAll(own, input) : 1;
    const listed = listedByAll(conditions, column);
    const before = input.column(column);
    return thinned(
      own.length > 0 || listed < Infinity ? narrowed(before, own, passing, listed) : before,
      input.rows * passing,
      rows,
    );
  }
}

/** The column after its own conditions, which `passing` of the rows meet, when at most `listed` values can remain. */
function narrowed(column: ColumnEstimate, own: readonly Scalar[], passing: number, listed: number): ColumnEstimate {
  if (own.some((condition) => condition.kind === 'isNull')) return revised(restricted(column, 1), { nullFraction: 1 });
  if (listed < Infinity) return revised(restricted(column, listed), { guessed: false, nullFraction: 0 });
  const kept = Math.min(passing / (1 - column.nullFraction) || 0, 1);
  const distinct = Math.max(column.distinct * kept, 1);
  const domain = Math.max(column.domain * kept, 1);
  return revised(column, { distinct, domain, nullFraction: 0, values: kept > NEARLY_ALL ? column.values : undefined });
}

/** How many values the conditions name as the only ones that the column may have. */
function listedByAll(conditions: readonly Scalar[], column: Column): number {
  return conditions.reduce((least, condition) => Math.min(least, listedBy(condition, column)), Infinity);
}

function listedBy(condition: Scalar, column: Column): number {
  const isColumn = (scalar: Scalar): boolean => scalar.kind === 'column' && scalar.id === column.id;
  switch (condition.kind) {
    case 'and':
      return listedByAll(condition.operands, column);
    case 'or':
      return condition.operands.reduce((sum, operand) => sum + listedBy(operand, column), 0);
    case 'in':
      return isColumn(condition.operand) ? condition.values.length : Infinity;
    case 'comparison':
      return condition.operator === '=' && isColumn(condition.left) && condition.right.kind === 'constant'
        ? 1
        : Infinity;
    default:
      return Infinity;
  }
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
