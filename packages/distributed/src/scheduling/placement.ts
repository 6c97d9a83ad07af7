import type { Resources } from './capacity.js';
import { canStart, type Fleet, type Worker } from './fleet.js';
import type { Request, Stage } from './workload-graph.js';

/** Past this load, a worker's cache is no reason to pass over an idler one. */
const CROWDED = 0.5;

export interface Match {
  readonly request: Request;
  readonly worker: Worker;
}

/**
 * Pairs one of a stage's ready tasks with a worker that has room. The oldest goes to a worker that holds its data.
 * Failing that, the least loaded worker takes a task whose data it holds, or else the oldest.
 */
export function match(oldest: Request, charge: Resources, fleet: Fleet): Match | undefined {
  const { stage, task } = oldest;
  const { workerPool } = stage.query;
  for (const holders of stage.reads) {
    const worker = holders
      .of(task.partition)
      .find((holder) => holder.capacity.load <= CROWDED && canStart(holder, workerPool, charge));
    if (worker) return { request: oldest, worker };
  }
  const worker = fleet.leastLoaded(workerPool, charge);
  return worker && { request: localRequest(stage, worker) ?? oldest, worker };
}

function localRequest({ reads, waiting }: Stage, worker: Worker): Request | undefined {
  for (const holders of reads) {
    for (const partition of holders.heldBy(worker)) if (waiting.has(partition)) return waiting.get(partition);
  }
  return undefined;
}
