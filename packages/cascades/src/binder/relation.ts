import type { LogicalPlan, OutputColumn } from '../algebra/logical-plan.js';
import type { Constant, Scalar, SortKey } from '../scalar/scalar.js';

export interface Output extends OutputColumn {
  /** The NULL or string literal that the column holds as text. A UNION or an INSERT may give it another type. */
  readonly untyped?: Constant | undefined;
}

/** A bound query. Its outputs are distinct columns of the plan. */
export interface Relation {
  readonly plan: LogicalPlan;
  readonly outputs: readonly Output[];
  /** The order that its rows were asked for in. A query that only filters, projects or limits them keeps it. */
  readonly orderBy: readonly SortKey[];
}

/** The input of a SELECT without FROM. */
export function oneRow(): LogicalPlan {
  return { kind: 'values', columns: [], rows: [[]] };
}

export function valueOf(output: Output): Scalar {
  return output.untyped ?? output.column;
}
