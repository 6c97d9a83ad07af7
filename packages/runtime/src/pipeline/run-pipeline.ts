import { loadTranslator } from '../codegen/kernel-cache.js';
import type { Query } from '../execution/query.js';
import type { Arena } from '../memory/arena.js';
import { int32At } from '../memory/slabs.js';
import { alignPieces, cutPieces, packMorsels } from '../sources/morsels.js';
import type { Piece, Source } from '../sources/source.js';
import { describeProgram } from './describe.js';
import type { Pipeline } from './pipeline.js';
import type { Morsels, PipelineTask, Program, Step, TaskResult } from './program.js';
import { SharedRun } from './shared-run.js';

/** In multiples of the work that counts as small: what surely needs the workers, and what the caller's thread stays out of. */
const [LONG_WORK, WORKERS_WORK] = [8, 16];
/** Interpreting a kernel for this many rows takes about as long as translating it. */
const SCRIPTED_ROWS = 1000;

export interface RunSettings {
  /** For a pipeline known to be light, its work for each row as a share of the usual. */
  readonly workShare?: number;
  /** Undoes a slow start on the caller's thread, which is abandoned. */
  readonly reset?: () => void;
  /** Keeps its code out of the profile. */
  readonly unlisted?: boolean;
  /** In place of the usual ones. */
  readonly morsels?: readonly (readonly Piece[])[];
}

export function morselsOf(
  { source, serial, alignedOn, sourceRows, rowBound }: Pipeline,
  threads: number,
  mostRows?: number,
): (readonly Piece[])[] {
  if (serial) return [source.pieces];
  if (source.partitioned || source.stream) return source.pieces.map((piece) => [piece]);
  const pieces = cutPieces(source.pieces, threads, Math.max(1, rowBound / Math.max(1, sourceRows)), mostRows);
  return alignedOn ? alignPieces(pieces, alignedOn) : pieces.map((piece) => [piece]);
}

/** For a small source, which is not worth cutting up. */
function wholeMorsels({ source: { pieces, partitioned }, serial }: Pipeline): (readonly Piece[])[] {
  return partitioned && !serial ? pieces.map((piece) => [piece]) : [pieces];
}

/** Copies of a task, which take its morsels in turn. There are no more of them than morsels. */
function forEachThread<Task extends PipelineTask>({ threads }: Query, task: Task): Task[] {
  return Array(Math.max(1, Math.min(threads, task.morsels.starts.length - 1))).fill(task);
}

async function runStream(
  query: Query,
  task: PipelineTask,
  { plan, onRead }: NonNullable<Source['stream']>,
  scratch: Arena,
): Promise<TaskResult[]> {
  const tasks = forEachThread(query, { ...task, stream: plan });
  const results = await Promise.all(await query.runOnWorkers('runStreamTask', tasks, scratch));
  for (const { splitBytes } of results) splitBytes.forEach((bytes, split) => onRead(split, bytes));
  return results;
}

/** Starts a pipeline on this thread if that is safe, and leaves to the workers whatever would take too long here. */
async function runTasks(
  query: Query,
  pipeline: Pipeline,
  program: Program,
  scratch: Arena,
  settings: RunSettings,
): Promise<TaskResult[]> {
  const work = pipeline.unbounded ? Infinity : pipeline.sourceRows * (settings.workShare ?? 1);
  const progress = scratch.allocate(8);
  const counters = int32At(progress, 2).fill(0);
  const shared = (): Morsels => packMorsels(settings.morsels ?? morselsOf(pipeline, query.threads));
  const { stream } = pipeline.source;
  if (stream) return runStream(query, { program, morsels: shared(), progress }, stream, scratch);
  const isSmall = query.isSmall(work);
  if (
    isSmall ||
    (!pipeline.serial && !settings.morsels && query.hasIdleWorkers && query.isSmall(work / WORKERS_WORK))
  ) {
    const morsels = isSmall ? packMorsels(settings.morsels ?? wholeMorsels(pipeline)) : shared();
    const results = await new SharedRun(query, { program, morsels, progress }, scratch).run(
      !query.isSmall(work / LONG_WORK),
    );
    if (results) return results;
    settings.reset?.();
    counters.fill(0);
  }
  const tasks = forEachThread(query, { program, morsels: shared(), progress });
  return query.runOnWorkers('runPipelineTask', tasks, scratch);
}

/** Runs a pipeline into a sink, and releases its inputs. What the tasks collect lies in `scratch`. */
export async function runPipeline(
  query: Query,
  pipeline: Pipeline,
  sink: Step,
  scratch: Arena,
  settings: RunSettings,
): Promise<TaskResult[]> {
  const program = pipeline.finish(sink, query.isSmall(1) ? SCRIPTED_ROWS : 0);
  if (pipeline.sourceRows > program.scriptedRows) await loadTranslator();
  if (!settings.unlisted) query.code?.push(describeProgram(program));
  const results = await runTasks(query, pipeline, program, scratch, settings);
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
