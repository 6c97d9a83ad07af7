import { compare, constant, INTEGER, type PhysicalJoinType } from '@planisphere/cascades';
import type { Query } from '../../execution/query.js';
import { allocateZeros, type Arena } from '../../memory/arena.js';
import { type Address, clear } from '../../memory/slabs.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import { drain } from '../../pipeline/run-pipeline.js';
import { borrowed, viewColumn } from '../../sources/relation.js';
import { sourceOfRelations } from '../../sources/source.js';
import { integerForm } from '../../values/form.js';
import { valueReader } from '../../values/lanes.js';
import { applyFilter } from '../filter/filter.js';
import type { BuildSide, JoinNode } from './build-side.js';
import { lookupFor } from './lookups.js';
import { Probe } from './probe.js';
import { SKIP_MARK } from './seen-rows.js';

const GIVES_BUILD_ROWS = new Set<PhysicalJoinType>(['right', 'full', 'rightSemi', 'rightAnti']);

function attachesOneRow({ operator, type, conditions }: JoinNode, { rowCount }: BuildSide): boolean {
  const keepsEveryPair = (type === 'left' || type === 'single') && conditions.length === 0;
  return operator === 'NestedLoopJoin' && rowCount === 1 && (type === 'inner' || keepsEveryPair);
}

/** The only build row's values become constants, so that conditions on them can be folded and tested by SIMD. */
function attachRow(pipeline: Pipeline, node: JoinNode, { relation }: BuildSide): Pipeline {
  node.children[1].columns.forEach((column, position) => {
    const value = constant(valueReader(viewColumn(relation.columns[position], 1), column.type)(0), column.type);
    pipeline.define(column, value);
    pipeline.constants.set(column.id, value);
  });
  applyFilter(pipeline, node.conditions);
  return pipeline;
}

/** A pipeline over the build rows that the probe saw, or over the others. */
function scanBuildRows(query: Query, node: JoinNode, build: BuildSide, seen: Address): Pipeline {
  const { columns } = node.children[1];
  const mark = query.ids.column('seen', INTEGER);
  const form = integerForm(0, build.rowCount + SKIP_MARK);
  const stored = [{ layout: { form, nullable: false }, lanes: [seen] }, ...build.relation.columns];
  const source = sourceOfRelations([{ ...borrowed(build.relation), columns: stored }], [mark, ...columns]);
  const pipeline = new Pipeline(source, query.uploads);
  applyFilter(pipeline, [compare(node.type === 'rightSemi' ? '<>' : '=', mark, constant(0, INTEGER))]);
  return pipeline;
}

/**
 * Takes a pipeline through a join. The types that give build rows must first see the whole left side, so they run the
 * pipeline and start another. `indexMemory` lasts as long as the build side does.
 */
export async function applyJoin(
  query: Query,
  pipeline: Pipeline,
  node: JoinNode,
  build: BuildSide,
  indexMemory: Arena,
): Promise<Pipeline> {
  if (attachesOneRow(node, build)) return attachRow(pipeline, node, build);
  const lookup = await lookupFor(query, pipeline, node, build, indexMemory);
  if (!GIVES_BUILD_ROWS.has(node.type)) {
    new Probe(pipeline, node, build, undefined).compile(lookup);
    return pipeline;
  }
  const memory = query.newArena();
  const seen = allocateZeros(memory, 4 * build.rowCount + 8);
  new Probe(pipeline, node, build, seen).compile(lookup);
  const buildRows = scanBuildRows(query, node, build, seen);
  buildRows.memory.push(memory);
  if (node.type === 'rightSemi' || node.type === 'rightAnti') {
    // A second run would take the rows that the first saw as a sign that their whole chains were seen.
    await drain(query, pipeline, { reset: () => clear(seen, 4 * build.rowCount + 4) });
    return buildRows;
  }
  const matched = await collect(query, pipeline, node.columns);
  const padded = node.columns.map((column) => (build.columns.has(column.id) ? column : constant(null, column.type)));
  const unmatched = await collect(query, buildRows, padded);
  return new Pipeline(sourceOfRelations([matched, unmatched], node.columns), query.uploads);
}
