import type { Query } from '../../execution/query.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { borrowed } from '../../sources/relation.js';
import { sourceOfRelations } from '../../sources/source.js';
import { applyAggregate } from '../aggregate/aggregate.js';
import { BuildSide, type JoinNode } from '../join/build-side.js';
import { applyJoin } from '../join/join.js';
import type { WindowNode } from './window.js';

/** Stores the rows, groups them by partition, and joins each to its group. */
export async function applyHashWindow(query: Query, pipeline: Pipeline, node: WindowNode): Promise<Pipeline> {
  const { partitionBy, functions } = node;
  const [input] = node.children;
  const rows = await collect(query, pipeline, input.columns);
  const grouped = await applyAggregate(
    query,
    new Pipeline(sourceOfRelations([borrowed(rows)], input.columns), query.uploads),
    {
      operator: 'HashAggregate',
      keys: partitionBy,
      aggregates: functions.map(({ column, name, args, filter }) => ({ column, name, args, filter, distinct: false })),
    },
  );
  const results = functions.map(({ column }) => column);
  const groups = await collect(query, grouped, [...results, ...partitionBy]);
  const join: JoinNode = {
    ...node,
    operator: 'HashJoin',
    type: 'inner',
    keys: partitionBy.map((key) => ({ left: key, right: key, nulls: 'equal' })),
    conditions: [],
    children: [input, { ...input, columns: results }],
  };
  const memory = groups.memory ?? query.newArena();
  const probing = new Pipeline(sourceOfRelations([rows], input.columns), query.uploads);
  const joined = await applyJoin(query, probing, join, new BuildSide(groups, results), memory);
  joined.memory.push(memory);
  return joined;
}
