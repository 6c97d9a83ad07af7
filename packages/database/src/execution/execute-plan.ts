import type { Plan } from '@planisphere/cascades';
import { planTasks, runInMemory } from '@planisphere/distributed';
import type { Execution, RowBatch } from '@planisphere/runtime';
import type { Snapshot } from '@planisphere/storage';
import { handOver } from '../results/hand-over.js';
import { checkRunnable } from '../statements/check-plan.js';
import type { StatementContext } from '../statements/statement-run.js';

export interface RunRequest {
  readonly profile?: boolean | 'counts';
  /** Takes the rows as they are computed, in place of `Execution.batches`. */
  readonly deliver?: (batch: RowBatch) => Promise<void>;
}

/** Every plan runs through here. */
export function executePlan(
  plan: Plan,
  tables: Snapshot,
  context: StatementContext,
  request: RunRequest = {},
): Promise<Execution> {
  checkRunnable(plan);
  const { runtime, signal } = context;
  const { profile = context.profile, deliver } = request;
  const tasks = planTasks(plan, { streamed: deliver !== undefined });
  return runInMemory({ runtime, tasks, tables, signal, profile, deliver });
}

/** The rows of `executePlan`, which are computed as they are asked for. */
export function streamPlan(plan: Plan, tables: Snapshot, context: StatementContext): AsyncIterable<RowBatch> {
  checkRunnable(plan);
  return handOver<RowBatch>(context.signal ? [context.signal] : [], async (deliver, signal) => {
    await executePlan(plan, tables, { ...context, signal }, { profile: false, deliver });
  });
}
