import type { Query } from '../execution/query.js';
import type { Arena } from '../memory/arena.js';
import { int32At } from '../memory/slabs.js';
import { alignPieces, cutPieces, packMorsels } from '../sources/morsels.js';
import type { Piece } from '../sources/source.js';
import { describeProgram } from './describe.js';
import type { Pipeline } from './pipeline.js';
import type { Step, TaskResult } from './program.js';

export interface RunSettings {
  /** Whether running part of it twice does no harm, so that a slow start on the caller's thread can be abandoned. */
  readonly repeatable: boolean;
  /** For a pipeline known to be light, its work for each row as a share of the usual. */
  readonly workShare?: number;
  /** Undoes an abandoned start. */
  readonly reset?: () => void;
  /** Keeps its code out of the profile. */
  readonly unlisted?: boolean;
  /** In place of the usual ones. */
  readonly morsels?: readonly (readonly Piece[])[];
}

function morselsOf(
  { source, serial, alignedOn, sourceRows, rowBound }: Pipeline,
  threads: number,
): (readonly Piece[])[] {
  if (serial) return [source.pieces];
  if (source.partitioned) return source.pieces.map((piece) => [piece]);
  const pieces = cutPieces(source.pieces, threads, Math.max(1, rowBound / Math.max(1, sourceRows)));
  return alignedOn ? alignPieces(pieces, alignedOn) : pieces.map((piece) => [piece]);
}

/** Runs a pipeline into a sink, and releases its inputs. What the tasks collect lies in `scratch`. */
export async function runPipeline(
  query: Query,
  pipeline: Pipeline,
  sink: Step,
  scratch: Arena,
  settings: RunSettings,
): Promise<TaskResult[]> {
  const program = pipeline.finish(sink);
  if (!settings.unlisted) query.profile?.code?.push(describeProgram(program));
  const progress = scratch.allocate(8);
  int32At(progress, 2).fill(0);
  let results: TaskResult[] | undefined;
  if (!pipeline.unbounded && query.isSmall(pipeline.sourceRows * (settings.workShare ?? 1))) {
    const { pieces, partitioned } = pipeline.source;
    const morsels = packMorsels(
      settings.morsels ?? (partitioned && !pipeline.serial ? pieces.map((piece) => [piece]) : [pieces]),
    );
    results = query.tryInPlace('runPipelineTask', { program, morsels, progress }, scratch, settings.repeatable);
  }
  if (!results) {
    settings.reset?.();
    int32At(progress, 2).fill(0);
    const morsels = settings.morsels ?? morselsOf(pipeline, query.threads);
    const tasks = Array(Math.max(1, Math.min(query.threads, morsels.length))).fill({
      program,
      morsels: packMorsels(morsels),
      progress,
    });
    results = await query.runOnWorkers('runPipelineTask', tasks, scratch);
  }
  for (const { counts } of results) pipeline.counters.forEach((report, counter) => report(counts[counter]));
  for (const memory of pipeline.memory) query.release(memory);
  await query.breathe();
  return results;
}

/** Runs a pipeline for what its kernels write. */
export async function drain(query: Query, pipeline: Pipeline, settings: RunSettings): Promise<void> {
  const scratch = query.newArena();
  await runPipeline(query, pipeline, { kind: 'discard' }, scratch, settings);
  query.release(scratch);
}
