import type { LogicalPlan } from '../../algebra/logical-plan.js';
import { conjunctsOf, hasSubquery } from '../../rewrite/expressions.js';
import type { Assignment, Column, Scalar, SortKey } from '../../scalar/scalar.js';
import { OperandPlacer } from '../expressions/shared-operands.js';
import type { Binding, Block } from '../scope.js';
import type { Ordering } from './ordering.js';

/** Stacks operators that keep their input's columns, and projects the expressions that they need as columns. */
export class PlanBuilder {
  private assignments: Assignment[] = [];
  private placer: OperandPlacer | undefined;

  constructor(
    private top: LogicalPlan,
    private readonly context: { readonly binding: Binding; readonly block?: Block },
  ) {}

  /** The plan so far, with every column that was asked for. */
  build(): LogicalPlan {
    if (this.assignments.length > 0) {
      this.top = { kind: 'project', input: this.top, assignments: this.assignments };
      this.assignments = [];
    }
    return this.top;
  }

  stack(operator: (input: LogicalPlan) => LogicalPlan): void {
    this.top = operator(this.build());
  }

  filter(condition: Scalar): void {
    const conditions = conjunctsOf(this.place(condition));
    this.top = { kind: 'filter', input: this.build(), conditions };
  }

  /** The expression as the next operator can evaluate it: with its shared operands computed. */
  place(scalar: Scalar): Scalar {
    const { binding } = this.context;
    if (binding.sharedOperands.size === 0) return scalar;
    this.placer ??= new OperandPlacer(binding, (assignment) => {
      this.stack((input) => ({ kind: 'project', input, assignments: [assignment] }));
    });
    return this.placer.place(scalar, false);
  }

  /** The same, for an operator that evaluates no subqueries. */
  argument(scalar: Scalar): Scalar {
    const placed = this.place(scalar);
    return hasSubquery(placed) ? this.newColumn(placed, 'argument') : placed;
  }

  /** A column of the plan that holds the value. */
  column(scalar: Scalar, name: string): Column {
    const placed = this.place(scalar);
    const isOwn = placed.kind === 'column' && !this.context.block?.outerColumns.has(placed.id);
    return isOwn ? placed : this.newColumn(placed, name);
  }

  newColumn(scalar: Scalar, name: string): Column {
    const column = this.context.binding.ids.column(name, scalar.type);
    this.assign(column, scalar);
    return column;
  }

  assign(column: Column, scalar: Scalar): void {
    const value = this.place(scalar);
    this.assignments.push({ column, value });
  }

  sortKey({ value, descending, nullsFirst }: Ordering): SortKey {
    return { column: this.column(value, 'sort_key'), descending, nullsFirst };
  }
}
