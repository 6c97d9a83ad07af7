import type { Plan } from '@planisphere/cascades';
import { Dispatcher, type EmbeddedExecution, planTasks, type Replan, runEmbedded } from '@planisphere/distributed';
import type { RowBatch, Runtime } from '@planisphere/runtime';
import type { Snapshot } from '@planisphere/storage';
import { handOver } from '../results/hand-over.js';
import { checkRunnable } from '../statements/check-plan.js';
import type { StatementContext } from '../statements/statement-run.js';

export interface RunRequest {
  readonly profile?: boolean | 'counts';
  /** Takes the rows as they are computed, in place of `Execution.batches`. */
  readonly deliver?: (batch: RowBatch) => Promise<void>;
  readonly replan?: Replan | undefined;
}

const dispatchers = new WeakMap<Runtime, Dispatcher>();

function dispatcherOf(runtime: Runtime): Dispatcher {
  let dispatcher = dispatchers.get(runtime);
  if (dispatcher) return dispatcher;
  dispatchers.set(runtime, (dispatcher = new Dispatcher({})));
  dispatcher.join({ id: 'embedded', slots: Infinity, memory: Infinity });
  return dispatcher;
}

/** Every plan runs through here. */
export function executePlan(
  plan: Plan,
  tables: Snapshot,
  context: StatementContext,
  request: RunRequest = {},
): Promise<EmbeddedExecution> {
  checkRunnable(plan);
  const { runtime, signal } = context;
  const { profile = context.profile, deliver, replan } = request;
  const tasks = planTasks(plan, { streamed: deliver !== undefined, catalog: tables.catalog });
  const dispatcher = dispatcherOf(runtime);
  return runEmbedded(
    { runtime, tasks, tables, signal, profile, deliver, dispatcher, id: '' },
    { ...context.disk, replan },
  );
}

/** The rows of `executePlan`, which are computed as they are asked for. */
export function streamPlan(
  plan: Plan,
  tables: Snapshot,
  context: StatementContext,
  replan: Replan,
): AsyncIterable<RowBatch> {
  checkRunnable(plan);
  return handOver<RowBatch>(context.signal ? [context.signal] : [], async (deliver, signal) => {
    await executePlan(plan, tables, { ...context, signal }, { profile: false, deliver, replan });
  });
}
