import type { Column } from '@planisphere/cascades';
import type { TestedLane } from '../../pipeline/lane-reader.js';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { bitmapBytes } from '../../simd/heap.js';
import type { MaskTest } from '../../simd/mask.js';
import { domainOf } from '../../values/form.js';
import type { Range, RangeTest } from './range-test.js';

/** A test, or its outcome when the columns' layouts settle it. */
type Lowered = MaskTest | boolean;

function negate(pipeline: Pipeline, test: Lowered, when = true): Lowered {
  if (!when) return test;
  if (typeof test === 'boolean') return !test;
  return test.kind === 'not' ? test.test : { kind: 'not', test, spare: pipeline.vector('int32') };
}

function all(tests: readonly Lowered[]): Lowered {
  if (tests.includes(false)) return false;
  const parts = tests.filter((test) => typeof test !== 'boolean');
  return parts.length > 1 ? { kind: 'all', parts } : (parts[0] ?? true);
}

const valuesOf = (pipeline: Pipeline, { id }: Column): TestedLane => pipeline.columns.testedLanes(id)[0];

function isPresent(pipeline: Pipeline, { id }: Column): Lowered {
  if (!pipeline.columns.layoutOf(id).nullable) return true;
  const lanes = pipeline.columns.testedLanes(id);
  return { kind: 'between', values: lanes[lanes.length - 1], low: 0, high: 0 };
}

/** A test of a column's values that no NULL passes. */
export function whenPresent(pipeline: Pipeline, column: Column, test: MaskTest): MaskTest {
  const present = isPresent(pipeline, column);
  return typeof present === 'boolean' ? test : { kind: 'all', parts: [present, test] };
}

function isWithin(pipeline: Pipeline, { column, low, high }: Range): Lowered {
  const domain = domainOf(pipeline.columns.layoutOf(column.id).form);
  if (domain && low <= domain.min && high >= domain.max) return true;
  const [least, greatest] = domain ? [Math.max(low, domain.min), Math.min(high, domain.max)] : [low, high];
  return least <= greatest && { kind: 'between', values: valuesOf(pipeline, column), low: least, high: greatest };
}

function isAmong(pipeline: Pipeline, column: Column, values: readonly number[]): MaskTest {
  const [min, size] = [values[0], values[values.length - 1] - values[0] + 1];
  const bits = new Uint8Array(bitmapBytes(size));
  for (const value of values) bits[(value - min) >> 3] |= 1 << ((value - min) & 7);
  return { kind: 'members', values: valuesOf(pipeline, column), bitmap: pipeline.uploads.array(bits), min, size };
}

function lower(pipeline: Pipeline, test: RangeTest): Lowered {
  switch (test.kind) {
    case 'range':
      return all([negate(pipeline, isWithin(pipeline, test), test.outside), isPresent(pipeline, test.column)]);
    case 'among':
      return whenPresent(pipeline, test.column, isAmong(pipeline, test.column, test.values));
    case 'null':
      return negate(pipeline, isPresent(pipeline, test.column), !test.negated);
    case 'less':
    case 'equal': {
      const compared = { kind: test.kind, left: valuesOf(pipeline, test.left), right: valuesOf(pipeline, test.right) };
      const present = [test.left, test.right].map((column) => isPresent(pipeline, column));
      return all([negate(pipeline, compared, test.negated), ...present]);
    }
    case 'all':
      return all(test.parts.map((part) => lower(pipeline, part)));
    case 'any':
      return negate(pipeline, all(test.parts.map((part) => negate(pipeline, lower(pipeline, part)))));
  }
}

/** Keeps the rows that pass a test, and then any further ones, by SIMD. */
export function applyRanges(pipeline: Pipeline, ranges: RangeTest, further: readonly MaskTest[] = []): void {
  const test = all([lower(pipeline, ranges), ...further]);
  if (test === false) pipeline.select('rejectAll', () => '0');
  else if (test !== true) pipeline.mask(test);
}
