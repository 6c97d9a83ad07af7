import { type Column, columnsOf, evaluateConstant, type PlanNode, type SeriesOperator } from '@planisphere/cascades';
import { orZero } from '../codegen/operand.js';
import type { Query } from '../execution/query.js';
import { Pipeline } from '../pipeline/pipeline.js';
import { sequenceColumn } from '../sources/source.js';
import { integerForm } from '../values/form.js';
import { expand, MAX_ROW_BOUND } from './expand.js';

/** The length of a series that depends on nothing, which can then be a source that threads share. */
export function fixedLength(node: SeriesOperator & PlanNode): number | undefined {
  const [input] = node.children;
  const isAlone = input.operator === 'Values' && input.rows.length === 1 && input.columns.length === 0;
  return isAlone && columnsOf(node.count).length === 0
    ? Math.min(Number(evaluateConstant(node.count)), Number.MAX_SAFE_INTEGER)
    : undefined;
}

export function openSeries(query: Query, index: Column, length: number): Pipeline {
  const pieces = length > 0 ? [{ segment: 0, start: 0, end: length }] : [];
  return new Pipeline(
    { pieces, columns: new Map([[index.id, sequenceColumn([0], length - 1)]]), memory: [] },
    query.uploads,
  );
}

export function applySeries(pipeline: Pipeline, { count, index }: SeriesOperator): void {
  const scope = pipeline.scope('repeat');
  const { kernel } = scope;
  const indexes = pipeline.vector('float64');
  let longest = Number.MAX_SAFE_INTEGER;
  expand(pipeline, scope, (loop) => {
    const { code, isNull, form } = pipeline.emit(scope, count);
    if (form.kind === 'integer') longest = Math.max(form.max, 1);
    loop.eachCandidate({ first: '0', more: `candidate < ${orZero(code, isNull)}`, next: 'candidate + 1' }, () => {
      kernel.line(`${kernel.element(indexes, 'out')} = candidate;`);
      loop.give();
    });
  });
  const form = { ...integerForm(0, longest - 1), lane: 'float64' } as const;
  pipeline.columns.addVectors(index.id, { layout: { form, nullable: false }, vectors: [indexes] });
  pipeline.rowBound = Math.min(MAX_ROW_BOUND, pipeline.rowBound * longest);
}
