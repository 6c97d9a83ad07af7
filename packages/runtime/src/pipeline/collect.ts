import type { Scalar } from '@planisphere/cascades';
import { lasting } from '../codegen/operand.js';
import type { Query } from '../execution/query.js';
import { allocateColumns, type Relation } from '../sources/relation.js';
import { RUN_FIELDS } from '../stages/collector.js';
import { isTransient, type Layout } from '../values/form.js';
import type { AssembleTask } from './assemble.js';
import type { VectorColumn } from './batch-columns.js';
import { type Pipeline, readVectors } from './pipeline.js';
import type { Collected, CollectStep, Vector } from './program.js';
import { morselsOf, runPipeline, type RunSettings } from './run-pipeline.js';

/** Copying or scattering this many values takes about as long as one row takes in a pipeline. */
const COPIES_A_ROW = 16;
const SCATTERS_A_ROW = 4;
/** Of the memory limit, for the rows of one turn. Collecting them takes a few times as much. */
const TURN_SHARE = 1 / 8;
const MAX_EARLY_LIMIT = 2 ** 28;

export interface CollectOptions {
  /** Rows after the first this many may be left out. */
  readonly limit?: number;
  /** Groups the rows by the partition that a vector gives for each, and loses their order. */
  readonly partitionBy?: { readonly vector: Vector; readonly partitions: number };
}

interface TurnOptions extends Pick<CollectOptions, 'partitionBy'> {
  /** The most in one turn. 1 by default. */
  readonly morselsAThread?: number;
}

type Range = readonly [number, number];

function lastingVectors(pipeline: Pipeline, scalar: Scalar): VectorColumn {
  const column = pipeline.vectorsOf(scalar);
  if (!isTransient(column.layout.form)) return column;
  return pipeline.compute('keepText', ({ kernel }) => lasting(kernel, readVectors(kernel, column)));
}

/** What the values turned out to need, which is often less than the pipeline could prove, and the lanes to keep. */
function tighten({ form, nullable }: Layout, ranges: readonly Range[]): { layout: Layout; kept: number[] } {
  const valueLanes = ranges.length - Number(nullable);
  const hasNulls = nullable && ranges[valueLanes][1] > 0;
  const [least, greatest] = ranges[0][0] <= ranges[0][1] ? ranges[0] : [0, 0];
  const isNarrow = form.kind === 'wide' && ranges.slice(1, 3).every(([min, max]) => min >= 0 && max <= 0);
  const kept = [...Array(isNarrow ? 1 : valueLanes).keys(), ...(hasNulls ? [valueLanes] : [])];
  if (isNarrow)
    return {
      layout: { form: { kind: 'integer', lane: 'float64', min: least, max: greatest }, nullable: hasNulls },
      kept,
    };
  if (form.kind !== 'integer') return { layout: { form, nullable: hasNulls }, kept };
  // The zeros of NULL rows were measured too.
  const clamp = (value: number): number => Math.min(Math.max(value, form.min), form.max);
  return { layout: { form: { ...form, min: clamp(least), max: clamp(greatest) }, nullable: hasNulls }, kept };
}

/** Gives each run its first row, in the order of the morsels, and gives the row count. */
function placeRuns(runsByTask: readonly number[][]): number {
  const order: { runs: number[]; at: number }[] = [];
  for (const runs of runsByTask) for (let at = 0; at < runs.length; at += RUN_FIELDS) order.push({ runs, at });
  let rowCount = 0;
  for (const { runs, at } of order.sort((a, b) => a.runs[a.at] - b.runs[b.at])) {
    runs[at] = rowCount;
    rowCount += runs[at + RUN_FIELDS - 1];
  }
  return rowCount;
}

function placePartitions(
  collected: readonly Collected[],
  partitions: number,
): { boundaries: number[]; cursors: Int32Array[] } {
  const cursors = collected.map(() => new Int32Array(partitions));
  const boundaries = [0];
  for (let partition = 0, row = 0; partition < partitions; partition++) {
    collected.forEach(({ partitionCounts }, task) => {
      cursors[task][partition] = row;
      row += partitionCounts?.[partition] ?? 0;
    });
    boundaries.push(row);
  }
  return { boundaries, cursors };
}

function collectStep(columns: readonly VectorColumn[], { limit, partitionBy }: CollectOptions): CollectStep {
  const measured = columns.flatMap(({ layout: { form, nullable }, vectors }) =>
    vectors.map(
      (_, lane) => form.kind === 'integer' || form.kind === 'wide' || (nullable && lane === vectors.length - 1),
    ),
  );
  const vectors = [...columns.flatMap((column) => column.vectors), ...(partitionBy ? [partitionBy.vector] : [])];
  const earlyLimit = limit !== undefined && limit <= MAX_EARLY_LIMIT ? limit : undefined;
  return { kind: 'collect', vectors, measured, partitions: partitionBy?.partitions, limit: earlyLimit };
}

function keyOf(scalar: Scalar): unknown {
  return scalar.kind === 'column' ? scalar.id : scalar;
}

/** The sink that stores some scalars, each of them once. */
interface Collection {
  readonly scalars: readonly Scalar[];
  readonly distinct: ReadonlyMap<unknown, Scalar>;
  readonly outputs: readonly VectorColumn[];
  readonly step: CollectStep;
}

function collectionOf(pipeline: Pipeline, scalars: readonly Scalar[], options: CollectOptions): Collection {
  const distinct = new Map(scalars.map((scalar) => [keyOf(scalar), scalar]));
  const outputs = [...distinct.values()].map((scalar) => lastingVectors(pipeline, scalar));
  return { scalars, distinct, outputs, step: collectStep(outputs, options) };
}

/** Runs a pipeline, and stores the scalars' values for each row that comes out, in order. */
export async function collect(
  query: Query,
  pipeline: Pipeline,
  scalars: readonly Scalar[],
  options: CollectOptions = {},
): Promise<Relation> {
  return runCollection(query, pipeline, collectionOf(pipeline, scalars, options));
}

/** As `collect`, for a few morsels at a time. Each relation, with its text, lasts until the next is asked for. */
export async function* collectInTurns(
  query: Query,
  pipeline: Pipeline,
  scalars: readonly Scalar[],
  options: TurnOptions = {},
): AsyncGenerator<Relation> {
  const collection = collectionOf(pipeline, scalars, options);
  const mostMorsels = query.threads * (options.morselsAThread ?? 1);
  const inputs = pipeline.memory.splice(0);
  const morsels = morselsOf(pipeline, query.threads, query.safeRows);
  let width = query.isSmall(pipeline.rowBound) && pipeline.rowBound <= query.safeRows ? morsels.length : 1;
  while (morsels.length > 0) {
    const [turn, text, before] = [morsels.splice(0, width), query.newArena(), query.memory.usedBytes];
    const relation = await query.allocatingIn(text, () => runCollection(query, pipeline, collection, turn));
    const morselBytes = Math.max(1, query.memory.usedBytes - before) / turn.length;
    width = Math.max(
      1,
      Math.min(mostMorsels, query.threads * width * 2, Math.floor((TURN_SHARE * query.roomBytes) / morselBytes)),
    );
    yield relation;
    query.release(relation.memory);
    query.release(text);
  }
  for (const memory of inputs) query.release(memory);
}

async function runCollection(
  query: Query,
  pipeline: Pipeline,
  { scalars, distinct, outputs, step }: Collection,
  morsels?: RunSettings['morsels'],
): Promise<Relation> {
  const scratch = query.newArena();
  const results = await runPipeline(query, pipeline, step, scratch, { morsels });
  const collected = results.flatMap((result) => result.collected ?? []);

  const rangeOf = (lane: number): Range => [
    Math.min(...collected.map(({ least }) => least[lane])),
    Math.max(...collected.map(({ greatest }) => greatest[lane])),
  ];
  let nextLane = 0;
  const tightened = outputs.map(({ layout, vectors }) =>
    tighten(
      layout,
      vectors.map(() => rangeOf(nextLane++)),
    ),
  );
  const runsByTask = collected.map(({ runs }) => [...runs]);
  const rowCount = placeRuns(runsByTask);
  const memory = query.newArena();
  const stored = allocateColumns(
    memory,
    tightened.map(({ layout }) => layout),
    rowCount,
  );
  const targets = outputs.flatMap(({ vectors }, column) =>
    vectors.map((_, lane) => stored[column].lanes[tightened[column].kept.indexOf(lane)]),
  );
  const partitioned = step.partitions === undefined ? undefined : placePartitions(collected, step.partitions);
  const lanes = step.vectors.map(({ type }) => type);
  const tasks = runsByTask.map((runs, task): AssembleTask => ({
    lanes,
    targets,
    rowCount,
    runs,
    cursors: partitioned?.cursors[task],
  }));
  await query.run('assemble', tasks, (rowCount * lanes.length) / (partitioned ? SCATTERS_A_ROW : COPIES_A_ROW));
  query.release(scratch);

  const storedByKey = new Map([...distinct.keys()].map((key, position) => [key, position]));
  const columns = scalars.map((scalar) => ({
    ...stored[storedByKey.get(keyOf(scalar)) ?? 0],
    sorted: !partitioned && scalar.kind === 'column' && pipeline.sortedColumns.has(scalar.id),
  }));
  return { rowCount, columns, boundaries: partitioned?.boundaries, memory };
}
