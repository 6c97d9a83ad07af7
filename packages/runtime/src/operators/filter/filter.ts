import { type Column, type Scalar, simplifyScalar, substitute } from '@planisphere/cascades';
import { isTrue } from '../../codegen/operand.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import type { MaskTest } from '../../simd/mask.js';
import { domainOf } from '../../values/form.js';
import { allOf, type Range, rangeTest, type RangeTest, type TestedColumns } from './range-test.js';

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

/** A test, or its outcome when the columns' layouts settle it. */
type Lowered = MaskTest | boolean;

const negate = (test: Lowered, when = true): Lowered => {
  if (!when) return test;
  return typeof test === 'boolean' ? !test : { kind: 'not', test };
};

function combine(pipeline: Pipeline, kind: 'all' | 'any', tests: readonly Lowered[]): Lowered {
  if (tests.includes(kind === 'any')) return kind === 'any';
  const parts = tests.filter((test) => typeof test !== 'boolean');
  return parts.length > 1 ? { kind, parts, spare: pipeline.vector('int32') } : (parts[0] ?? kind === 'all');
}

function isPresent(pipeline: Pipeline, column: Column): Lowered {
  if (!pipeline.columns.layoutOf(column.id).nullable) return true;
  const { vectors } = pipeline.vectorsOf(column);
  return { kind: 'between', values: vectors[vectors.length - 1], low: 0, high: 0 };
}

function isWithin(pipeline: Pipeline, { column, low, high }: Range): Lowered {
  const domain = domainOf(pipeline.columns.layoutOf(column.id).form);
  if (domain && low <= domain.min && high >= domain.max) return true;
  const [least, greatest] = domain ? [Math.max(low, domain.min), Math.min(high, domain.max)] : [low, high];
  return (
    least <= greatest && { kind: 'between', values: pipeline.vectorsOf(column).vectors[0], low: least, high: greatest }
  );
}

function lower(pipeline: Pipeline, test: RangeTest): Lowered {
  switch (test.kind) {
    case 'range':
      return combine(pipeline, 'all', [
        negate(isWithin(pipeline, test), test.outside),
        isPresent(pipeline, test.column),
      ]);
    case 'null':
      return negate(isPresent(pipeline, test.column), !test.negated);
    case 'less':
    case 'equal': {
      const [left, right] = [test.left, test.right].map((column) => pipeline.vectorsOf(column).vectors[0]);
      const compared = negate({ kind: test.kind, left, right }, test.negated);
      return combine(pipeline, 'all', [compared, isPresent(pipeline, test.left), isPresent(pipeline, test.right)]);
    }
    case 'all':
    case 'any':
      return combine(
        pipeline,
        test.kind,
        test.parts.map((part) => lower(pipeline, part)),
      );
  }
}

/** Keeps the rows that pass a test, by SIMD. */
export function applyRanges(pipeline: Pipeline, ranges: RangeTest): void {
  const test = lower(pipeline, ranges);
  if (test === true) return;
  if (test === false) return pipeline.select('rejectAll', () => '0');
  const selection = pipeline.vector('int32');
  pipeline.addStep({ kind: 'mask', test, mask: pipeline.vector('int32'), selection }, selection);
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
