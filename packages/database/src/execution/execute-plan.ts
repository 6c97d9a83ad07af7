import type { Plan } from '@planisphere/cascades';
import { type EmbeddedExecution, planTasks, type Replan, runEmbedded } from '@planisphere/distributed';
import type { RowBatch } from '@planisphere/runtime';
import type { Snapshot } from '@planisphere/storage';
import { handOver } from '../results/hand-over.js';
import { checkRunnable } from '../statements/check-plan.js';
import type { StatementContext } from '../statements/statement-context.js';
import type { Submission } from '../workload/workload-manager.js';
import { readsTables } from './cluster.js';

export interface RunRequest {
  readonly profile?: boolean | 'counts';
  /** Takes the rows as they are computed, in place of `Execution.batches`. */
  readonly deliver?: (batch: RowBatch) => Promise<void>;
  readonly replan?: Replan | undefined;
  readonly purpose?: Submission['purpose'];
}

/** What running a plan gave. */
export interface QueryExecution extends EmbeddedExecution {
  readonly queryId: number;
}

/** Every plan runs through here. */
export function executePlan(
  plan: Plan,
  tables: Snapshot,
  context: StatementContext,
  request: RunRequest = {},
): Promise<QueryExecution> {
  checkRunnable(plan);
  const { runtime, workload, sql, application, signal } = context;
  const { profile = context.profile, deliver, replan, purpose } = request;
  const cluster = context.cluster && readsTables(plan) ? context.cluster : undefined;
  const tasks = planTasks(plan, { streamed: deliver !== undefined && !cluster, catalog: tables.catalog });
  const submission = { tasks, sql, application, purpose, isRemote: cluster !== undefined, signal, deliver };
  return workload.run(submission, (grant) =>
    cluster
      ? cluster.run({ ...grant, tasks, tables, profile, replan })
      : runEmbedded({ runtime, tasks, tables, profile, ...grant }, { replan, ...context.disk }),
  );
}

/** The rows of `executePlan`, which are computed as they are asked for. */
export function streamPlan(
  plan: Plan,
  tables: Snapshot,
  context: StatementContext,
  request: RunRequest,
): AsyncIterable<RowBatch> {
  checkRunnable(plan);
  return handOver<RowBatch>(context.signal ? [context.signal] : [], async (deliver, signal) => {
    await executePlan(plan, tables, { ...context, signal }, { ...request, profile: false, deliver });
  });
}
