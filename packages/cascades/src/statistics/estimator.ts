import type { LogicalPlan } from '../algebra/logical-plan.js';
import { inputsOf } from '../algebra/plan-structure.js';
import { PlanisphereError } from '../errors.js';
import type { Group } from '../memo/group.js';
import type { Scalar } from '../scalar/scalar.js';

/** A step whose rows the optimizer wants to know. Each field is computed when it is read. */
export interface EstimatorStep {
  /** A scan includes the conditions on its table, and a join those on its inputs together. */
  readonly kind: 'scan' | 'filter' | 'join' | 'aggregate';
  /** The FROM items beneath, sorted. */
  readonly aliases: readonly string[];
  /** The tables beneath, sorted. */
  readonly tables: readonly string[];
  /** The conditions of every filter and join at or beneath the step. */
  readonly predicates: readonly Scalar[];
  /** One of the equivalent ways to compute the step. */
  readonly plan: LogicalPlan;
  /** What the optimizer would assume from statistics. */
  readonly defaultRows: number;
}

/** Gives a step's rows, or undefined to leave it to the statistics. It is asked at most once for each step. */
export type Estimator = (step: EstimatorStep) => number | undefined;

class GroupStep implements EstimatorStep {
  readonly #group: Group;

  constructor(
    readonly kind: EstimatorStep['kind'],
    group: Group,
  ) {
    this.#group = group;
  }

  get aliases(): readonly string[] {
    return this.#group.aliases;
  }

  get tables(): string[] {
    return operatorsOf(this.plan)
      .flatMap((operator) => (operator.kind === 'scan' ? [operator.table.name] : []))
      .sort();
  }

  get predicates(): Scalar[] {
    return operatorsOf(this.plan).flatMap((operator) => ('conditions' in operator ? operator.conditions : []));
  }

  get plan(): LogicalPlan {
    return this.#group.plan;
  }

  get defaultRows(): number {
    return this.#group.defaultRows;
  }
}

function operatorsOf(plan: LogicalPlan): LogicalPlan[] {
  const operators = [plan];
  for (const operator of operators) for (const input of inputsOf(operator)) operators.push(input);
  return operators;
}

export function askEstimator(estimator: Estimator, kind: EstimatorStep['kind'], group: Group): number | undefined {
  const rows = estimator(new GroupStep(kind, group));
  if (rows === undefined || (Number.isFinite(rows) && rows >= 0)) return rows;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `the estimator gave ${String(rows)} for the ${kind} of ${group.aliases.join(', ')}; ` +
      'expected a finite number of rows that is not negative, or undefined',
  );
}
