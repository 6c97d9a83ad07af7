import { ColumnSet } from '../algebra/column-set.js';
import { IdSource } from '../algebra/id-source.js';
import type { LogicalPlan, LogicalQuery } from '../algebra/logical-plan.js';
import { forgetProperties } from '../algebra/logical-properties.js';
import { columnOf } from '../algebra/plan-structure.js';
import type { Scalar } from '../scalar/scalar.js';
import { checkRewritten } from './invariants.js';
import { Normalizer, type NormalizerOptions } from './normalizer.js';
import { pruneColumns } from './pruning/prune-columns.js';
import { RuleSet } from './rule-set.js';
import type { PlanRule, Rule } from './rule.js';
import { pushFiltersIntoShares } from './shares/filter-shares.js';
import { inlineShares } from './shares/inline-shares.js';
import { shareAggregates } from './shares/share-aggregates.js';
import { splitSharedUnions } from './shares/split-unions.js';

/** How to rewrite. `ids` is the source that the query's columns came from. */
export interface RewriteOptions extends NormalizerOptions {
  /** Rules that must not fire. Names that are not in `OPTIONAL_REWRITES` or `rules` are left to other stages. */
  readonly disabledRules?: Iterable<string> | undefined;
  /** Your own rules, tried on each operator after the built-in ones. */
  readonly rules?: readonly Rule[] | undefined;
}

/** Normalizes a bound query. No subquery, outer reference, grouping sets or set operation is left. */
export function rewrite(query: LogicalQuery, options: RewriteOptions): LogicalQuery {
  const { ids, rules = [] } = options;
  const disabled = new Set(options.disabledRules);
  const ruleSet = disabled.size + rules.length === 0 ? RuleSet.DEFAULT : new RuleSet(disabled, rules);
  const normalizer = new Normalizer(ruleSet, options);
  const applyToShares = (rule: PlanRule, plan: LogicalPlan): LogicalPlan =>
    ids.shareCount > 0 && ruleSet.isEnabled(rule) ? rule.apply(plan, normalizer) : plan;

  let plan = normalizer.normalize(applyToShares(inlineShares, query.plan));
  // Decorrelation and grouping sets make shares of their own, and the rules may have removed readers.
  plan = normalizer.normalize(applyToShares(inlineShares, plan));
  plan = applyToShares(splitSharedUnions, plan);
  plan = applyToShares(pushFiltersIntoShares, plan);
  if (ruleSet.isEnabled(shareAggregates)) plan = shareAggregates.apply(plan, normalizer);

  const needed = ColumnSet.of([...query.outputs, ...query.orderBy].map(columnOf));
  plan = pruneColumns(plan, needed, normalizer);
  if (options.checkInvariants) checkRewritten(plan, needed);
  forgetProperties();
  return { ...query, plan };
}

/** Applies the scalar rules alone, as an engine may once it knows the value of a column. */
export function simplifyScalar(scalar: Scalar): Scalar {
  return new Normalizer(RuleSet.DEFAULT, { ids: new IdSource() }).simplify(scalar);
}
