import type { Arm, LogicalPlan, Scan } from '../algebra/logical-plan.js';
import { inputsOf } from '../algebra/plan-structure.js';
import type { Catalog } from '../catalog/catalog.js';
import { PlanisphereError } from '../errors.js';
import type { Group } from '../memo/group.js';
import { stepSql } from '../output/sql/to-sql.js';
import type { Scalar } from '../scalar/scalar.js';
import { signatureOf } from '../signatures/signature.js';

/** What an estimator may ask of the optimization that a step belongs to. */
export interface EstimatorSearch {
  readonly catalog: Catalog;
  /** The rows that the statistics give for a table under some conditions. */
  scanRows(scan: Scan, conditions: readonly Scalar[]): number;
  /** What a shared scan reads, or undefined if that changes with each round of a recursion. */
  sharedDefinition(id: number): Arm | undefined;
}

/** A step whose rows the optimizer wants to know. Each field is computed when it is read. */
export interface EstimatorStep {
  /** Unique within one optimization. The plan's nodes that give the step's rows have it as their `step`. */
  readonly id: number;
  /** The same object for all steps of one optimization. */
  readonly search: EstimatorSearch;
  /** The inputs of a join's tree that the step brings together, and 1 for other steps. */
  readonly relationCount: number;
  /** A scan includes the conditions on its table, and a join those on its inputs together. */
  readonly kind: 'scan' | 'filter' | 'join' | 'aggregate';
  /** The FROM items beneath, sorted. */
  readonly aliases: readonly string[];
  /** The tables beneath, sorted. */
  readonly tables: readonly string[];
  /** The conditions of every filter and join at or beneath the step. */
  readonly predicates: readonly Scalar[];
  /**
   * A name that is the same in every query for the same rows, whatever the aliases and the order of conditions and joins.
   * A step that calls a volatile function or reads a recursion has none.
   */
  readonly signature: string | undefined;
  /** A PostgreSQL query with as many rows as the step, or undefined where there is none, as for a round of a recursion. */
  readonly sql: string | undefined;
  /** One of the equivalent ways to compute the step. */
  readonly plan: LogicalPlan;
  /** What the optimizer would assume from statistics, and from the estimator's answers for the steps beneath. */
  readonly defaultRows: number;
}

/** Rows, with a name for their origin that the plan shows. */
export interface EstimatorAnswer {
  readonly rows: number;
  readonly source: string;
}

/** Gives a step's rows, or undefined to leave it to the statistics. It is asked at most once for each step. */
export type Estimator = (step: EstimatorStep) => number | EstimatorAnswer | undefined;

class GroupStep implements EstimatorStep {
  readonly #group: Group;

  constructor(
    readonly kind: EstimatorStep['kind'],
    readonly search: EstimatorSearch,
    group: Group,
  ) {
    this.#group = group;
  }

  get id(): number {
    return this.#group.id;
  }

  get relationCount(): number {
    return this.#group.relationCount;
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

  get signature(): string | undefined {
    return signatureOf(this);
  }

  get sql(): string | undefined {
    return stepSql(this.plan, this.search.sharedDefinition);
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

export function askEstimator(
  estimator: Estimator,
  kind: EstimatorStep['kind'],
  search: EstimatorSearch,
  group: Group,
): EstimatorAnswer | undefined {
  const given = estimator(new GroupStep(kind, search, group));
  if (given === undefined) return undefined;
  if (given instanceof Promise) {
    throw new PlanisphereError('INVALID_ARGUMENT', 'the estimator gave a promise; it must be synchronous');
  }
  const answer = typeof given === 'object' && given !== null ? given : { rows: given, source: 'estimator' };
  const { rows } = answer;
  if (Number.isFinite(rows) && rows >= 0) return answer;
  throw new PlanisphereError(
    'INVALID_ARGUMENT',
    `the estimator gave ${String(rows)} for the ${kind} of ${group.aliases.join(', ')}; ` +
      'expected a finite number of rows that is not negative, or undefined',
  );
}
