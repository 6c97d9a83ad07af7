/** All that `planisphere/cascades` exports, as docs/optimizer-api.md lists it. What only Planisphere's other packages need is in index.ts. */

// Optimizing a query, and what steers it.
export { inspectSearch, optimize, optimizeQuery, planSpace } from './optimize.js';
export type { AlternativeView, GoalReference, GoalView, GroupView, SearchView } from './plan/search-view.js';
export { OPERATOR_NAMES } from './plan/operator-names.js';
export type * from './engine/operator-rule.js';
export type { IndexAccess, TableAccess } from './engine/table-access.js';
export { type OptimizeOptions } from './search/options.js';
export { OPTIONAL_SEARCH_RULES } from './search/rules.js';
export type { Estimator, EstimatorAnswer, EstimatorSearch, EstimatorStep } from './statistics/estimator.js';
export type * from './cost/cost-model.js';
export { timeModel } from './cost/time-model.js';
export { type CostWeights, DEFAULT_WEIGHTS, WEIGHT_NAMES, type WeightName } from './cost/weights.js';
export { type CostModelName, costModels } from './cost/built-in-models.js';
export { type ErrorCode, PlanisphereError } from './errors.js';

// Describing a schema.
export type * from './catalog/table.js';
export type * from './catalog/statistics.js';
export { Catalog, type CatalogEntry, type StatisticsSource } from './catalog/catalog.js';
export type * from './catalog/descriptions.js';
export { referencedTables } from './binder/referenced-tables.js';

// Reading a physical plan.
export type * from './plan/physical-plan.js';
export type * from './plan/plan.js';
export { planNodes } from './plan/plan-nodes.js';
export { renderPlan } from './plan/render-plan.js';
export { toDot } from './output/to-dot.js';
export { toSql } from './output/sql/to-sql.js';
export { type Dump, dump, replay } from './output/dump/dump.js';
export type { PlanSpace } from './plan/plan-space.js';

// Logical plans: making them, and rewriting them with rules.
export { bindSql, type BindOptions } from './binder/bind.js';
export * from './algebra/logical-plan.js';
export { IdSource } from './algebra/id-source.js';
export { ColumnSet } from './algebra/column-set.js';
export { type LogicalProperties, propertiesOf } from './algebra/logical-properties.js';
export { inputsOf, mapInputs, outputColumns } from './algebra/plan-structure.js';
export { printLogicalPlan } from './algebra/print-plan.js';
export {
  type AggregateDescription,
  QueryBuilder,
  type RelationBuilder,
  type SortDescription,
} from './binder/query-builder.js';
export { rewrite, type RewriteOptions } from './rewrite/rewrite.js';
export type { Rule, RuleContext } from './rewrite/rule.js';
export { OPTIONAL_REWRITES } from './rewrite/rule-set.js';

// Expressions: building, walking and evaluating them.
export type * from './scalar/scalar.js';
export { compileScalar, evaluateConstant, type RowLayout } from './scalar/compile.js';
export { compileAggregate, compileKey, compileOrder, type Row } from './scalar/compile-rows.js';
export { constant, constantValue, FALSE, TRUE } from './scalar/constant.js';
export { cast, compare } from './scalar/conversion.js';
export { scalarKey } from './scalar/key.js';
export { and, isNull, not, or } from './scalar/logic.js';
export { printScalar } from './scalar/print.js';
export { columnsOf, containsScalar, mapOperands, operandsOf, substitute } from './scalar/traversal.js';
export { isVolatile, mayFail, resolveCall as call } from './functions/calls.js';
export { type FunctionReference, listFunctions } from './functions/reference.js';

// Types and values.
export { canCast } from './types/coercion.js';
export * from './types/data-type.js';
export type * from './types/value.js';
export { formatValue } from './types/format.js';
export { parseValue } from './types/parse.js';
export { fromPublicValue, type PublicValue, toPublicValue } from './types/public-value.js';
export { typeName } from './types/type-name.js';
