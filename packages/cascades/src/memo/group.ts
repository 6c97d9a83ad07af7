import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { RelationShape } from '../cost/cost-model.js';
import type { Column, ColumnId } from '../scalar/scalar.js';
import { type ColumnEstimate, type Estimate, MAX_ROWS } from '../statistics/estimate.js';
import { askEstimator, type EstimatorStep } from '../statistics/estimator.js';
import type { Expression } from './expression.js';
import type { Memo } from './memo.js';

/** Expressions that all give the same rows, and what is known of those rows however they are computed. */
export abstract class Group implements Estimate, RelationShape {
  readonly id: number;
  readonly expressions: Expression[] = [];
  /** Where `rows` came from, if an estimator was asked for it. */
  estimateSource: string | undefined;
  /** Whether the estimator gave `rows`. */
  protected isAnswered = false;
  private knownRows = -1;
  private columnEstimates: Map<ColumnId, ColumnEstimate> | undefined;

  /** `step` is how the group is put to the estimator. Without it, the group's rows follow from its inputs'. */
  constructor(
    protected readonly memo: Memo,
    private readonly step: EstimatorStep['kind'] | undefined,
  ) {
    this.id = memo.groupCount++;
  }

  /** Fixed when first read, so that every expression of the group is costed with the same number. */
  get rows(): number {
    if (this.knownRows < 0) {
      const { estimator } = this.memo.context;
      const answer = estimator && this.step && askEstimator(estimator, this.step, this.memo.estimatorSearch, this);
      if (estimator && this.step) this.estimateSource = answer?.source ?? 'statistics';
      this.isAnswered = answer !== undefined;
      this.knownRows = Math.min(answer?.rows ?? this.defaultRows, MAX_ROWS);
    }
    return this.knownRows;
  }

  get relationCount(): number {
    return 1;
  }

  /** The rows that the statistics lead to. */
  abstract get defaultRows(): number;

  /** One of the equivalent ways to compute the group. */
  abstract get plan(): LogicalPlan;

  abstract get aliases(): readonly string[];

  /** The columns that something above reads. */
  abstract get liveColumns(): readonly Column[];

  abstract get columnCount(): number;

  abstract get width(): number;

  /** Whether it reads an enclosing recursive union, whose rounds all run in one partition. */
  abstract get readsRecursion(): boolean;

  abstract produces(column: Column): boolean;

  protected abstract estimateColumn(column: Column): ColumnEstimate;

  column(column: Column): ColumnEstimate {
    const known = (this.columnEstimates ??= new Map<ColumnId, ColumnEstimate>());
    let estimate = known.get(column.id);
    if (!estimate) known.set(column.id, (estimate = this.estimateColumn(column)));
    return estimate;
  }

  /** Whether some plan for the group may deliver the column in ascending order without sorting. */
  isStoredInOrder(column: Column): boolean {
    return this.column(column).sorted;
  }

  /** The column of `input`, one of this group's inputs, that equals `column` in all of this group's rows. */
  equalColumnIn(input: Group, column: Column): Column | undefined {
    return input.produces(column) ? column : undefined;
  }
}
