import type { ColumnSet } from '../algebra/column-set.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import { propertiesOf } from '../algebra/logical-properties.js';
import { ownColumns, passesThrough } from '../algebra/plan-structure.js';
import type { Column } from '../scalar/scalar.js';
import type { ColumnEstimate, Estimate } from '../statistics/estimate.js';
import type { EstimatorStep } from '../statistics/estimator.js';
import { estimateOperator } from '../statistics/operator-estimate.js';
import { inputGroups, type OperatorExpression } from './expression.js';
import { Group } from './group.js';
import type { Memo } from './memo.js';

/** The group of an operator other than a join. Its properties are derived from its first expression. */
export class OperatorGroup extends Group {
  readonly readsRecursion: boolean;
  private readonly inputs: readonly Group[];
  private readonly estimate: Estimate;
  private knownOutput: ColumnSet | undefined;
  private knownLiveColumns: readonly Column[] | undefined;
  private knownAliases: readonly string[] | undefined;
  private knownWidth: number | undefined;

  constructor(
    memo: Memo,
    readonly plan: LogicalPlan,
    private readonly first: OperatorExpression,
    private readonly needed: ColumnSet,
  ) {
    super(memo, stepOf(first));
    this.expressions.push(first);
    this.inputs = inputGroups(first);
    this.estimate = estimateOperator(first, memo.context.partitions);
    this.readsRecursion = readsRecursion(first, this.inputs);
  }

  get defaultRows(): number {
    return this.estimate.rows;
  }

  get aliases(): readonly string[] {
    return (this.knownAliases ??= this.findAliases());
  }

  get liveColumns(): readonly Column[] {
    if (this.knownLiveColumns) return this.knownLiveColumns;
    const { plan, first, needed } = this;
    const passed = this.inputs.find((_, position) => passesThrough(plan, position))?.liveColumns ?? [];
    const own = ownColumns(first.kind === 'scan' ? first.scan : plan);
    return (this.knownLiveColumns = passed.concat(own).filter((column) => needed.has(column.id)));
  }

  get columnCount(): number {
    return this.liveColumns.length;
  }

  get width(): number {
    return (this.knownWidth ??= this.liveColumns.reduce((bytes, column) => bytes + this.column(column).width, 0));
  }

  produces(column: Column): boolean {
    return (this.knownOutput ??= propertiesOf(this.plan).output).has(column.id);
  }

  protected estimateColumn(column: Column): ColumnEstimate {
    return this.estimate.column(column);
  }

  private findAliases(): readonly string[] {
    const { first, inputs } = this;
    if (first.kind === 'scan') return [first.scan.alias];
    if (first.kind === 'sharedScan') return [first.alias];
    return inputs.length === 1 ? inputs[0].aliases : inputs.flatMap((input) => input.aliases).sort();
  }
}

function stepOf(expression: OperatorExpression): EstimatorStep['kind'] | undefined {
  if (expression.kind === 'scan' || expression.kind === 'filter') return expression.kind;
  return expression.kind === 'aggregate' && expression.phase === 'whole' ? 'aggregate' : undefined;
}

function readsRecursion(expression: OperatorExpression, inputs: readonly Group[]): boolean {
  if (expression.kind === 'sharedScan') return expression.shared.readsRecursion;
  if (expression.kind === 'recursiveUnion') return expression.isNested;
  return inputs.some((input) => input.readsRecursion);
}
