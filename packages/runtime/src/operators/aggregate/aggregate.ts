import { type AggregateCall, type AggregateOperator, type Column, columnsOf, INTEGER } from '@planisphere/cascades';
import type { Query } from '../../execution/query.js';
import { collect } from '../../pipeline/collect.js';
import { Pipeline } from '../../pipeline/pipeline.js';
import type { Vector } from '../../pipeline/program.js';
import { type Piece, sourceOfRelations } from '../../sources/source.js';
import { addAggregateStage } from './aggregate-stage.js';
import { distinctAsFilter } from './distinct.js';
import { hasFewGroups, HASH_LAYOUT, hashKeys } from './group-lookup.js';
import { inSimplerTerms, splitAll } from './split.js';
import { nativeState } from './states.js';

const PARTITION_BITS = 7;
const ROWS_A_PIECE = 8192;
/** A sorted key with fewer values than this would leave threads without work. */
const MIN_CLUSTERS = 1024;

/** For a pipeline that has each group within one morsel. */
function aggregateMorsels(
  query: Query,
  pipeline: Pipeline,
  keys: readonly Column[],
  calls: readonly AggregateCall[],
  { inRuns = false, hash }: { inRuns?: boolean; hash?: Column } = {},
): Pipeline {
  const simpler = calls
    .map(distinctAsFilter(pipeline, keys, query.ids))
    .map((call) => (nativeState(call) ? { calls: [call], results: [] } : inSimplerTerms(call, query.ids)));
  addAggregateStage(pipeline, {
    keys,
    aggregates: simpler.flatMap((part) => part.calls),
    inRuns,
    complete: true,
    hash,
  });
  for (const { column, value } of simpler.flatMap((part) => part.results)) pipeline.define(column, value);
  return pipeline;
}

/** Neighbouring partitions, joined until they are worth a morsel. */
function piecesOf(boundaries: readonly number[], leastRows: number): Piece[] {
  const pieces: Piece[] = [];
  let start = 0;
  boundaries.forEach((end, partition) => {
    if (end - start < (partition === boundaries.length - 1 ? 1 : leastRows)) return;
    pieces.push({ segment: 0, start, end });
    start = end;
  });
  return pieces;
}

/** Runs a pipeline, and starts another over its rows in which equal keys are in one morsel. */
async function regroup(
  query: Query,
  pipeline: Pipeline,
  keys: readonly Column[],
  given: readonly Column[],
  hash: Column | undefined,
  rowBound = pipeline.rowBound,
): Promise<Pipeline> {
  const columns = hash ? [...given, hash] : given;
  const partitionOfRow = (): Vector => {
    const hashes = hashKeys(pipeline, keys, hash);
    return pipeline.computeInt32('partition', ({ kernel }) => `${kernel.element(hashes)} >>> ${32 - PARTITION_BITS}`);
  };
  const partitionBy =
    keys.length > 0 && !query.isSmall(rowBound)
      ? { vector: partitionOfRow(), partitions: 2 ** PARTITION_BITS }
      : undefined;
  const relation = await collect(query, pipeline, columns, { partitionBy });
  const source = sourceOfRelations([relation], columns);
  const pieces = relation.boundaries && piecesOf(relation.boundaries, query.isSmall(1) ? ROWS_A_PIECE : 1);
  const regrouped = new Pipeline(pieces ? { ...source, pieces, partitioned: true } : source, query.uploads);
  regrouped.serial = !pieces || query.isSmall(relation.rowCount);
  return regrouped;
}

/** Text costs a cache miss each time it is hashed, so keys that include some carry their hash from phase to phase. */
function keptHash(query: Query, pipeline: Pipeline, keys: readonly Column[]): Column | undefined {
  if (!keys.some(({ id }) => pipeline.columns.layoutOf(id).form.kind === 'text')) return undefined;
  const hash = query.ids.column('hash', INTEGER);
  pipeline.columns.addVectors(hash.id, { layout: HASH_LAYOUT, vectors: [hashKeys(pipeline, keys)] });
  return hash;
}

/** Has morsels cut between the values of a key that is sorted, if there is one. */
function clusterOnKey(query: Query, pipeline: Pipeline, keys: readonly Column[]): boolean {
  for (const key of keys) {
    const column = pipeline.sortedColumns.get(key.id);
    if (column?.layout.form.kind !== 'integer' || (pipeline.alignedOn ?? column) !== column) continue;
    if (query.isSmall(1) && column.layout.form.max - column.layout.form.min < MIN_CLUSTERS) continue;
    pipeline.alignedOn = column;
    return true;
  }
  return false;
}

function inputColumns({ keys, aggregates }: AggregateOperator): Column[] {
  const scalars = aggregates.flatMap(({ args, filter, orderBy = [] }) => [
    ...args,
    ...(filter ? [filter] : []),
    ...orderBy.map(({ column }) => column),
  ]);
  return [...new Map([...keys, ...scalars.flatMap(columnsOf)].map((column) => [column.id, column])).values()];
}

/**
 * Groups in one pass where each group lies within a morsel. Otherwise each thread first groups the rows that it takes,
 * and their partial results are regrouped by hash; aggregates that cannot be split have their input regrouped.
 */
export async function applyAggregate(query: Query, pipeline: Pipeline, node: AggregateOperator): Promise<Pipeline> {
  const { keys, aggregates } = node;
  const streams = node.operator === 'StreamAggregate';
  if (clusterOnKey(query, pipeline, streams ? keys.slice(0, 1) : keys)) {
    return aggregateMorsels(query, pipeline, keys, aggregates, { inRuns: streams || keys.length === 1 });
  }
  const isAlone = query.threads === 1 && (keys.length === 0 || !hasFewGroups(pipeline, keys));
  if (streams || pipeline.serial || isAlone || query.isSmall(pipeline.rowBound)) {
    pipeline.serial = true;
    return aggregateMorsels(query, pipeline, keys, aggregates, { inRuns: streams });
  }
  const phases = splitAll(aggregates, query.ids);
  if (!phases && keys.length === 0) {
    pipeline.serial = true;
    return aggregateMorsels(query, pipeline, keys, aggregates);
  }
  const hash = keptHash(query, pipeline, keys);
  if (!phases)
    return aggregateMorsels(query, await regroup(query, pipeline, keys, inputColumns(node), hash), keys, aggregates, {
      hash,
    });
  const mostRecords = addAggregateStage(pipeline, {
    keys,
    aggregates: phases.partials,
    inRuns: false,
    complete: false,
    hash,
  });
  const columns = [...keys, ...phases.partials.map(({ column }) => column)];
  const partials = await regroup(query, pipeline, keys, columns, hash, mostRecords * query.threads);
  const finals = aggregateMorsels(query, partials, keys, phases.finals, { hash });
  for (const { column, value } of phases.results) finals.define(column, value);
  return finals;
}
