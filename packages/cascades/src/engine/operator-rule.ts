import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { RelationShape } from '../cost/cost-model.js';
import type { ExpressionKind } from '../memo/expression.js';
import type { JsonValue } from '../plan/physical-plan.js';
import type { Column, SortKey } from '../scalar/scalar.js';

/** Values of your own physical properties, by name. A property that is left out may have any value. */
export type PropertyValues = Readonly<Record<string, string | number | boolean>>;

/** The physical properties that rows have, or must have. */
export interface Properties {
  readonly order?: readonly SortKey[];
  readonly properties?: PropertyValues;
}

/** A logical operator that needs an implementation. */
export interface LogicalStep {
  /** The operator, over one of the equivalent plans of each input. */
  readonly plan: LogicalPlan;
  /** The columns of its result that later steps may read. */
  readonly columns: readonly Column[];
  /** A PostgreSQL query for `columns`, in no order, if there is one. It is written when it is read. */
  readonly sql: string | undefined;
  readonly output: RelationShape;
  /** In the order of the operator's inputs. A scan with its conditions is one step, and has none. */
  readonly inputs: readonly RelationShape[];
}

/** An operator of your own. It becomes a `Custom` node, and runs in one partition. */
export interface CustomProposal {
  /** Whatever your engine needs to run it. */
  readonly data?: JsonValue;
  /** Without its inputs, in the cost model's units. */
  readonly cost: number;
  /** What it needs of each of the step's inputs. Without this it has no children, and computes the whole of `plan`. */
  readonly inputs?: readonly Properties[];
  readonly delivers?: Properties;
}

/** Proposes an operator for a step. The proposal is only used where it delivers what is required. */
export interface OperatorRule {
  readonly name: string;
  /** A step on `scan` includes the conditions on its table, so its plan may be a filter over the scan. */
  readonly on: readonly ExpressionKind[];
  implement(step: LogicalStep, required: Required<Properties>): CustomProposal | undefined;
}

/** A physical property of your own. Built-in operators do not deliver it, so the search adds its enforcer. */
export interface PhysicalProperty {
  readonly name: string;
  /** The operator that gives rows this value of the property, and keeps their order and their other properties. */
  enforce(value: PropertyValues[string], input: RelationShape): Pick<CustomProposal, 'data' | 'cost'> | undefined;
}
