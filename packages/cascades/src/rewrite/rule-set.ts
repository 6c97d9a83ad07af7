import type { LogicalPlan } from '../algebra/logical-plan.js';
import type { Scalar } from '../scalar/scalar.js';
import { COLUMN_RULES } from './pruning/column-rules.js';
import { JOIN_ELIMINATION_RULES } from './pruning/join-elimination.js';
import type { NamedRule, PruningRule, Rule, ScalarRule } from './rule.js';
import { AGGREGATE_RULES } from './rules/aggregate.js';
import { CONDITION_RULES } from './rules/conditions.js';
import { EMPTY_RULES } from './rules/empty.js';
import { EXISTENCE_RULES } from './rules/existence.js';
import { FILTER_RULES } from './rules/filter.js';
import { lowerGroupingSets } from './rules/grouping-sets.js';
import { INFERENCE_RULES } from './rules/inference.js';
import { JOIN_TYPE_RULES } from './rules/join-type.js';
import { JOIN_RULES, liftShareAboveJoin } from './rules/join.js';
import { LIMIT_RULES } from './rules/limit.js';
import { PROJECT_RULES } from './rules/project.js';
import { joinLongRowList } from './rules/row-list.js';
import { lowerSetOperation } from './rules/set-operation.js';
import { UNION_RULES } from './rules/union.js';
import { COMPARISON_RULES } from './scalar-rules/comparisons.js';
import { CONSTANT_RULES } from './scalar-rules/constants.js';
import { LOGIC_RULES } from './scalar-rules/logic.js';
import { pushFiltersIntoShares } from './shares/filter-shares.js';
import { inlineShares } from './shares/inline-shares.js';
import { shareAggregates } from './shares/share-aggregates.js';
import { splitSharedUnions } from './shares/split-unions.js';
import { HOISTING_RULES } from './subqueries/hoisting-rules.js';
import { LATERAL_RULES } from './subqueries/lateral-rules.js';

/** The first rule that matches fires, so those after the lateral ones meet no subquery and no lateral join. */
const OPERATOR_RULES: readonly Rule[] = [
  ...CONDITION_RULES,
  ...HOISTING_RULES,
  liftShareAboveJoin,
  ...LATERAL_RULES,
  lowerGroupingSets,
  lowerSetOperation,
  ...EMPTY_RULES,
  ...JOIN_TYPE_RULES,
  joinLongRowList,
  ...FILTER_RULES,
  ...JOIN_RULES,
  ...INFERENCE_RULES,
  ...EXISTENCE_RULES,
  ...PROJECT_RULES,
  ...AGGREGATE_RULES,
  ...LIMIT_RULES,
  ...UNION_RULES,
];
const SCALAR_RULES: readonly ScalarRule[] = [...CONSTANT_RULES, ...LOGIC_RULES, ...COMPARISON_RULES];
const PRUNING_RULES: readonly PruningRule[] = [...JOIN_ELIMINATION_RULES, ...COLUMN_RULES];

export const BUILT_IN_RULES: readonly NamedRule[] = [
  ...SCALAR_RULES,
  ...OPERATOR_RULES,
  inlineShares,
  splitSharedUnions,
  shareAggregates,
  pushFiltersIntoShares,
  ...PRUNING_RULES,
];

/** The names of the rewrites that `disabledRules` can turn off. */
export const OPTIONAL_REWRITES: readonly string[] = BUILT_IN_RULES.filter((rule) => !rule.required).map(
  (rule) => rule.name,
);

const NO_RULES: readonly never[] = [];

/** The rules that are on, by the kind of node that they apply to. */
export class RuleSet {
  static readonly DEFAULT = new RuleSet(new Set(), []);

  private readonly operatorRules: ReadonlyMap<string, readonly Rule[]>;
  private readonly scalarRules: ReadonlyMap<string, readonly ScalarRule[]>;
  private readonly pruningRules: ReadonlyMap<string, readonly PruningRule[]>;

  constructor(
    private readonly disabled: ReadonlySet<string>,
    private readonly custom: readonly Rule[],
  ) {
    this.operatorRules = this.byKind([...OPERATOR_RULES, ...custom]);
    this.scalarRules = this.byKind(SCALAR_RULES);
    this.pruningRules = this.byKind(PRUNING_RULES);
  }

  isEnabled(rule: NamedRule): boolean {
    return rule.required === true || !this.disabled.has(rule.name);
  }

  isCustom(rule: Rule): boolean {
    return this.custom.includes(rule);
  }

  forOperator(kind: LogicalPlan['kind']): readonly Rule[] {
    return this.operatorRules.get(kind) ?? NO_RULES;
  }

  forScalar(kind: Scalar['kind']): readonly ScalarRule[] {
    return this.scalarRules.get(kind) ?? NO_RULES;
  }

  forPruning(kind: LogicalPlan['kind']): readonly PruningRule[] {
    return this.pruningRules.get(kind) ?? NO_RULES;
  }

  private byKind<Item extends NamedRule & { readonly on: readonly string[] }>(
    rules: readonly Item[],
  ): Map<string, Item[]> {
    const byKind = new Map<string, Item[]>();
    for (const rule of rules.filter((candidate) => this.isEnabled(candidate))) {
      for (const kind of rule.on) byKind.set(kind, [...(byKind.get(kind) ?? []), rule]);
    }
    return byKind;
  }
}
