import type { ExecutionOptions, RowBatch, Runtime } from '@planisphere/runtime';
import type { TaskPlan } from '../graph/plan-tasks.js';
import type { Dispatcher } from '../scheduling/dispatcher.js';
import { runGraph, type TaskRunner } from '../scheduling/run-graph.js';
import type { TransitionLog } from '../state/transition-log.js';

/** The name of this process as a worker, and of the pool of workers that it alone is in. */
export const EMBEDDED = 'embedded';

/** A query whose tasks run in this process. */
export interface EmbeddedQuery extends Omit<ExecutionOptions, 'partitions'> {
  readonly runtime: Runtime;
  readonly tasks: TaskPlan;
  readonly dispatcher: Dispatcher;
  readonly id: string;
  readonly pool?: string | undefined;
  /** Takes the rows as they are computed, in place of `Execution.batches`. */
  readonly deliver?: ((batch: RowBatch) => Promise<void>) | undefined;
  readonly onEnd?: ((log: TransitionLog) => void) | undefined;
}

/** Runs the tasks one at a time, since each uses every thread. Gives the outputs of the last template. */
export function runTasks<Output>(
  query: EmbeddedQuery,
  { runTask, discard }: Omit<TaskRunner<Output>, 'onEnd'>,
): Promise<Output[]> {
  const { dispatcher, id, pool, tasks, onEnd, signal } = query;
  return runGraph(
    dispatcher,
    { id, graph: tasks.graph, pool, workerPool: EMBEDDED, maxRunning: 1 },
    { runTask, discard, onEnd },
    signal,
  );
}
