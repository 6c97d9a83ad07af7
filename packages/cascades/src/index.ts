export * from './public.js';

// The rest is for Planisphere's own packages, which find it in `@planisphere/cascades/internal` once installed.
export { freeColumns, LogicalProperties } from './algebra/logical-properties.js';
export { nameKey } from './catalog/names.js';
export { PartitionMap } from './catalog/partitioning.js';
export { bindQuery, bindStatement } from './binder/bind.js';
export type * from './binder/bound-statement.js';
export { MAX_COLUMNS, MAX_PARTITIONS } from './binder/limits.js';
export { costModelOf } from './search/options.js';
export { suggest } from './errors.js';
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
export { formatterFor } from './types/format.js';
export {
  addIntegers,
  divideFlooring,
  divideIntegers,
  integerRange,
  multiplyIntegers,
  powerOfTen,
  rangeCheck,
  remainderOfIntegers,
  subtractIntegers,
  toInteger,
} from './types/integer.js';
export { type LikePart, parseLikePattern } from './types/like-pattern.js';
export { comparatorFor, equalityKeyFor } from './types/order.js';
export { publisherFor, typeOfPublicValue } from './types/public-value.js';
export { MICROS_PER_HOUR, MICROS_PER_MINUTE } from './types/timestamp.js';
export { TIME_UNITS } from './types/time-units.js';
export { END_OF_TEXT, MATCHED } from './functions/regex/ascii-table.js';
export { Regex } from './functions/regex/regex.js';
export { readsTimeOfDay } from './functions/templates/datetime-template.js';
export { assignmentCast } from './scalar/conversion.js';
export { MIRRORED_OPERATORS } from './scalar/logic.js';
export {
  decomposeAggregate,
  emptyValue,
  implementAggregate,
  keepsValues,
  rankingOf,
  splitAggregate,
  statisticOf,
} from './functions/aggregates.js';
export { addToMoments, mergeMoments, MOMENT_DOUBLES, readMoments } from './functions/moments.js';
export { checkTextLength } from './functions/library/text-limit.js';
export { implementCall, isStrict, mayRunAway, pinClock } from './functions/calls.js';
export { simplifyScalar } from './rewrite/rewrite.js';
export { hintComment } from './hints/parse-hints.js';
export { OperatorPrinter } from './plan/operator-printer.js';
export { type Block, Blocks, type Links, linksOf, type TableRelation } from './signatures/block.js';
export { asSimpleTest, columnLabels, hashScalar, type Labeller } from './signatures/conditions.js';
export { type Hash, hashPair, hashText } from './signatures/hash.js';
export { type BlockIdentity, Signatures, signatureText } from './signatures/signature.js';
export { type FileTable, isFileTable, referencedFiles, tableOfFile } from './binder/referenced-files.js';
export { catalogName } from './binder/names/catalog-names.js';
export { acrossSides } from './memo/join-predicate.js';
export type { ComputedView } from './binder/queries/computed-views.js';
export { scalarsRead } from './plan/operator-columns.js';
export { treeLines } from './plan/render-plan.js';
export { spreadDistinct } from './rewrite/rules/spread-distinct.js';
export { scalarsOf } from './algebra/plan-structure.js';
export { hasSubquery } from './rewrite/expressions.js';
