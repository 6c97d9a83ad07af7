import type { CostStep } from '../cost/cost-model.js';
import type { Group } from '../memo/group.js';
import type { PhysicalJoinType, PhysicalOperator } from '../plan/physical-plan.js';
import { busiestShare } from '../properties/distribution.js';
import type { Order } from '../properties/order.js';
import type { Requirement } from '../properties/requirement.js';
import type { Assignment } from '../scalar/scalar.js';
import type { Goal } from './rule.js';

/** A physical operator over groups, with what it requires of each. It is also what a cost model sees. */
export abstract class PhysicalExpression implements CostStep {
  abstract readonly operator: PhysicalOperator['operator'];
  abstract readonly joinType: PhysicalJoinType | undefined;
  abstract readonly details: PhysicalOperator;
  abstract readonly goal: Goal;
  abstract readonly inputs: readonly Group[];
  abstract readonly requirements: readonly Requirement[];

  /** Columns that the operator reads but its input does not have, to be computed just beneath it. */
  get computedInputs(): readonly Assignment[] {
    return [];
  }

  get output(): Group {
    return this.goal.group;
  }

  get keyCount(): number {
    return 0;
  }

  get filterShare(): number {
    return 1;
  }

  get tableRows(): number {
    return 0;
  }

  get declaredCost(): number {
    return 0;
  }

  get decodingCost(): number {
    return 0;
  }

  get partitions(): number {
    return this.goal.search.memo.context.partitions;
  }

  get outputShare(): number {
    return this.shareOf(this.output, this.goal.required);
  }

  inputShare(position: number): number {
    return this.shareOf(this.inputs[position], this.requirements[position]);
  }

  inputOrder(position: number): Order {
    return this.requirements[position].order;
  }

  private shareOf(group: Group, { distribution }: Requirement): number {
    return distribution.kind === 'single' ? 1 : busiestShare(distribution, group, this.partitions);
  }
}

type Extras = Partial<Pick<PhysicalExpression, 'computedInputs' | 'tableRows' | 'declaredCost' | 'decodingCost'>>;

/** An expression whose details are known from the start. */
export class StatedExpression extends PhysicalExpression {
  readonly operator: PhysicalOperator['operator'];
  readonly joinType: PhysicalJoinType | undefined;

  constructor(
    readonly goal: Goal,
    readonly details: PhysicalOperator,
    readonly inputs: readonly Group[] = [],
    readonly requirements: readonly Requirement[] = [],
    private readonly extras?: Extras,
  ) {
    super();
    this.operator = details.operator;
    this.joinType = details.operator === 'LookupJoin' ? details.type : undefined;
  }

  override get computedInputs(): readonly Assignment[] {
    return this.extras?.computedInputs ?? [];
  }

  override get tableRows(): number {
    return this.extras?.tableRows ?? 0;
  }

  override get declaredCost(): number {
    return this.extras?.declaredCost ?? 0;
  }

  override get decodingCost(): number {
    return this.extras?.decodingCost ?? 0;
  }
}

/** Offers an operator with one input, unless no requirement on that input would meet the goal. */
export function offerOver(
  goal: Goal,
  details: PhysicalOperator,
  input: Group,
  required: Requirement | undefined,
): void {
  if (required) goal.offer(new StatedExpression(goal, details, [input], [required]));
}
