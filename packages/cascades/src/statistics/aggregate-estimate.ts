import type { AggregateExpression } from '../memo/expression.js';
import type { AggregateCall, Column, ColumnId } from '../scalar/scalar.js';
import { isNumericType } from '../types/coercion.js';
import {
  clampRows,
  type ColumnEstimate,
  distinctRows,
  type Estimate,
  type Origin,
  plainColumn,
  revised,
} from './estimate.js';
import { estimateScalar } from './scalar-estimate.js';

/** The aggregates that give one of their input's values. */
const PICKING = new Set(['min', 'max', 'any_value']);

/** Counts mostly lie between nothing and this many times their mean. */
const COUNT_SPREAD = 4;

/** The groups of an aggregate. Each of `copies` partitions may meet every group. */
export class AggregateEstimate implements Estimate, Origin {
  readonly rows: number;
  readonly keys: readonly (readonly ColumnId[])[];

  constructor(
    private readonly aggregate: AggregateExpression,
    copies: number,
  ) {
    const { input, keys, completes } = aggregate;
    const estimates = keys.map((key) => input.column(key));
    this.keys = copies === 1 ? [keys.map((key) => key.id)] : [];
    const groups = distinctRows(estimates, input.rows) * copies;
    this.rows = completes?.rows ?? clampRows(keys.length === 0 ? groups : Math.min(groups, input.rows));
  }

  column(column: Column): ColumnEstimate {
    const call = this.aggregate.aggregates.find((candidate) => candidate.column.id === column.id);
    if (call) return this.result(call);
    const key = this.aggregate.input.column(column);
    const nullFraction = Math.min(key.nullFraction, 1 / key.distinct);
    return revised(key, { id: column.id, origin: this, nullFraction, values: undefined });
  }

  private result({ column, name, args }: AggregateCall): ColumnEstimate {
    const { input } = this.aggregate;
    const groupSize = clampRows(input.rows / this.rows);
    const unknown = plainColumn(column, this, this.rows);
    if (name === 'count') {
      const counts = plainColumn(column, this, Math.min(groupSize * COUNT_SPREAD, this.rows));
      return revised(counts, { values: undefined, mean: groupSize });
    }
    if (PICKING.has(name)) {
      const picked = estimateScalar(args[0], input);
      return revised(picked, {
        distinct: Math.min(picked.distinct, unknown.distinct),
        sorted: false,
        values: undefined,
      });
    }
    const mean = name === 'sum' && isNumericType(column.type) ? meanOf(estimateScalar(args[0], input)) : 0;
    return mean > 0 ? revised(unknown, { values: undefined, mean: mean * groupSize }) : unknown;
  }
}

function meanOf({ values, mean = 0 }: ColumnEstimate): number {
  return values?.isOrdered ? values.mean : mean;
}
