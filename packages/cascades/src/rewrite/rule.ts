import type { ColumnSet } from '../algebra/column-set.js';
import type { IdSource } from '../algebra/id-source.js';
import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { Scalar } from '../scalar/scalar.js';

export interface NamedRule {
  readonly name: string;
  /** The rewritten plan cannot run without this rule, so it cannot be disabled. */
  readonly required?: boolean;
}

/** What a rule can use besides the operator that it is given. */
export interface RuleContext {
  readonly ids: IdSource;
  /** True the first time that a key is seen in a query. It stops a rule that adds something from adding it again. */
  isFirst(key: string | object): boolean;
}

/**
 * Replaces an operator by a plan with the same rows, or gives undefined. The operator's inputs and expressions are in
 * normal form already, and the result is normalized in turn. It may have more columns than the operator, but no fewer.
 */
export interface Rule<Plan extends LogicalPlan = LogicalPlan> extends NamedRule {
  readonly on: readonly Plan['kind'][];
  apply(plan: Plan, context: RuleContext): LogicalPlan | undefined;
}

/** Replaces an expression by one with the same type and value, NULL included. Its operands are simplified already. */
export interface ScalarRule<Node extends Scalar = Scalar> extends NamedRule {
  readonly on: readonly Node['kind'][];
  apply(scalar: Node): Scalar | undefined;
}

/** A rule that knows which of the operator's columns are read above it. Its result may lack the others. */
export interface PruningRule<Plan extends LogicalPlan = LogicalPlan> extends NamedRule {
  readonly on: readonly Plan['kind'][];
  apply(plan: Plan, needed: ColumnSet, context: RuleContext): LogicalPlan | undefined;
}

/** A rule that needs to see the whole plan at once. */
export interface PlanRule extends NamedRule {
  apply(plan: LogicalPlan, context: PlanRuleContext): LogicalPlan;
}

export interface PlanRuleContext extends RuleContext {
  normalize(plan: LogicalPlan): LogicalPlan;
  /** Reports one firing of the rule. */
  fired(rule: NamedRule): void;
}
