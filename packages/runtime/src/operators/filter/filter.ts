import { type Scalar, simplifyScalar, substitute } from '@planisphere/cascades';
import { isTrue } from '../../codegen/operand.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { applyRanges } from './mask-test.js';
import { allOf, rangeTest, type RangeTest, type TestedColumns } from './range-test.js';

export interface Conditions {
  readonly ranges: RangeTest;
  readonly others: readonly Scalar[];
}

export function splitConditions(conditions: readonly Scalar[], columns: TestedColumns): Conditions {
  const tests = conditions.map((condition) => rangeTest(condition, columns));
  return {
    ranges: allOf(tests.filter((test) => test !== undefined)),
    others: conditions.filter((_, index) => !tests[index]),
  };
}

/** One stage for each, so that a condition's columns are read only for the rows that passed those before it. */
export function applyConditions(pipeline: Pipeline, conditions: readonly Scalar[]): void {
  for (const condition of conditions) pipeline.select('filter', (scope) => isTrue(pipeline.emit(scope, condition)));
}

function withConstants(condition: Scalar, { constants }: Pipeline): Scalar {
  const substituted = constants.size > 0 ? substitute(condition, constants) : condition;
  return substituted === condition ? condition : simplifyScalar(substituted);
}

export function applyFilter(pipeline: Pipeline, given: readonly Scalar[]): void {
  const conditions = given.map((condition) => withConstants(condition, pipeline));
  const rowCount = Math.min(pipeline.rowBound, pipeline.sourceRows);
  const { ranges, others } = splitConditions(conditions, {
    rowCount,
    layoutOf: (column) => pipeline.columns.layoutOf(column.id),
  });
  applyRanges(pipeline, ranges);
  applyConditions(pipeline, others);
}
