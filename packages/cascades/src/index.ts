export * from './types/data-type.js';
export type * from './types/value.js';

export type * from './scalar/scalar.js';

export type * from './catalog/table.js';
export type * from './catalog/statistics.js';
export { Catalog, type CatalogEntry, type StatisticsSource } from './catalog/catalog.js';
export { nameKey } from './catalog/names.js';

export { bindQuery, bindSql, bindStatement, type BindOptions } from './binder/bind.js';
export type * from './binder/bound-statement.js';

export * from './algebra/logical-plan.js';
export { IdSource } from './algebra/id-source.js';

export type * from './plan/physical-plan.js';
export type * from './plan/plan.js';
export { planNodes } from './plan/plan-nodes.js';
export { renderPlan } from './plan/render-plan.js';
export type { PlanSpace } from './plan/plan-space.js';
export { optimize, optimizeQuery, planSpace } from './optimize.js';
export { MAX_PARTITIONS, type OptimizeOptions } from './search/options.js';
export { OPTIONAL_SEARCH_RULES } from './search/rules.js';
export type { Estimator, EstimatorStep } from './statistics/estimator.js';
export type * from './cost/cost-model.js';
export { type CostModelName, costModels } from './cost/built-in-models.js';

export * from './errors.js';

export { dateFromParts, dayOfDate, daysInMonth, monthOfDate, yearOfDate } from './types/calendar.js';
export { implementCast } from './types/cast.js';
export {
  canCast,
  commonType,
  comparesDirectly,
  isExactType,
  isFloatType,
  isIntegerType,
  isNumericType,
  sameType,
  scaleOf,
} from './types/coercion.js';
export { divisionByZero, outOfRange } from './types/failures.js';
export { formatterFor, formatValue } from './types/format.js';
export {
  addIntegers,
  divideIntegers,
  integerRange,
  multiplyIntegers,
  powerOfTen,
  remainderOfIntegers,
  subtractIntegers,
  toInteger,
} from './types/integer.js';
export { type LikePart, parseLikePattern } from './types/like-pattern.js';
export { comparatorFor, equalityKeyFor } from './types/order.js';
export { parseValue } from './types/parse.js';
export {
  fromPublicValue,
  publisherFor,
  type PublicValue,
  toPublicValue,
  typeOfPublicValue,
} from './types/public-value.js';
export { typeName } from './types/type-name.js';

export { compileScalar, evaluateConstant } from './scalar/compile.js';
export { constant, constantValue, FALSE, TRUE } from './scalar/constant.js';
export { assignmentCast, cast, compare } from './scalar/conversion.js';
export { scalarKey } from './scalar/key.js';
export { and, isNull, MIRRORED_OPERATORS, not, or } from './scalar/logic.js';
export { printScalar } from './scalar/print.js';
export { columnsOf, containsScalar, mapOperands, operandsOf, substitute } from './scalar/traversal.js';

export { emptyValue, implementAggregate, keepsValues, splitAggregate } from './functions/aggregates.js';
export {
  implementCall,
  isStrict,
  isVolatile,
  mayFail,
  mayRunAway,
  pinClock,
  resolveCall as call,
} from './functions/calls.js';

export { ColumnSet } from './algebra/column-set.js';
export { freeColumns, LogicalProperties, propertiesOf } from './algebra/logical-properties.js';
export { inputsOf, mapInputs, outputColumns } from './algebra/plan-structure.js';
export { printLogicalPlan } from './algebra/print-plan.js';
export { rewrite, type RewriteOptions } from './rewrite/rewrite.js';
export type { Rule, RuleContext } from './rewrite/rule.js';
export { OPTIONAL_REWRITES } from './rewrite/rule-set.js';
export { type FunctionReference, listFunctions } from './functions/reference.js';
export { simplifyScalar } from './rewrite/rewrite.js';
