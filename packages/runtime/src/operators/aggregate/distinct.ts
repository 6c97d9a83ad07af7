import {
  type AggregateCall,
  BOOLEAN,
  type Column,
  constant,
  type IdSource,
  type Scalar,
  scalarKey,
} from '@planisphere/cascades';
import type { Pipeline } from '../../pipeline/pipeline.js';
import { FLAG } from '../../values/form.js';
import { addField, findGroups, RecordLayout } from './group-lookup.js';

/** Adds a stage that defines `isFirst`: whether no row before this one in its morsel has the same keys. */
function markFirstRows(pipeline: Pipeline, keys: readonly Column[], isFirst: Column): void {
  const record = new RecordLayout();
  const fields = keys.map((key) => addField(record, pipeline.columns.layoutOf(key.id)));
  const marks = pipeline.vector('int32');
  const { lookup, finish } = findGroups(pipeline, keys, fields, { kind: 'marks', vector: marks });
  pipeline.addStep({
    kind: 'aggregate',
    lookup,
    stride: record.stride,
    flush: 'morsel',
    kernels: [finish(record.stride)],
    accumulators: [],
  });
  pipeline.columns.addVectors(isFirst.id, { layout: { form: FLAG, nullable: false }, vectors: [marks] });
}

/** A function that turns DISTINCT in an aggregate into a filter. Each group must lie within a morsel. */
export function distinctAsFilter(
  pipeline: Pipeline,
  keys: readonly Column[],
  ids: IdSource,
): (call: AggregateCall) => AggregateCall {
  const marked = new Map<string, { value: Column; isFirst: Column }>();
  const mark = (argument: Scalar): { value: Column; isFirst: Column } => {
    const [value, isFirst] = [ids.column('value', argument.type), ids.column('isFirst', BOOLEAN)];
    pipeline.define(value, argument);
    markFirstRows(pipeline, [...keys, value], isFirst);
    return { value, isFirst };
  };
  return (call) => {
    const { args, filter } = call;
    if (!call.distinct || args.slice(1).some(({ kind }) => kind !== 'constant')) return call;
    const { type } = args[0];
    // Every aggregate skips a row whose first argument is NULL.
    const argument: Scalar = filter
      ? { kind: 'case', branches: [{ when: filter, then: args[0] }], otherwise: constant(null, type), type }
      : args[0];
    const columns = marked.get(scalarKey(argument)) ?? mark(argument);
    marked.set(scalarKey(argument), columns);
    return { ...call, args: [columns.value, ...args.slice(1)], distinct: false, filter: columns.isFirst };
  };
}
