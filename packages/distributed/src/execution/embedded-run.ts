import type { Execution, ExecutionOptions, RowBatch, Runtime } from '@planisphere/runtime';
import type { TaskPlan } from '../graph/plan-tasks.js';

/** A query whose tasks run in this process. */
export interface EmbeddedQuery extends Omit<ExecutionOptions, 'partitions'> {
  readonly runtime: Runtime;
  readonly tasks: TaskPlan;
  /** Takes the rows as they are computed, in place of `Execution.batches`. */
  readonly deliver?: ((batch: RowBatch) => Promise<void>) | undefined;
}

export async function runInMemory(query: EmbeddedQuery): Promise<Execution> {
  const { runtime, tasks, deliver } = query;
  const run = runtime.runInMemory(tasks.fragments, { ...query, partitions: tasks.plan.partitions });
  try {
    const batches: RowBatch[] = [];
    for (const [template, fragment] of tasks.fragments.entries()) {
      for (let partition = 0; partition < fragment.tasks; partition++) {
        if (deliver && !fragment.feeds) for await (const batch of run.stream(template, partition)) await deliver(batch);
        else await run.run(template, partition);
        if (!deliver && !fragment.feeds) batches.push(...(await run.rows(template, partition)));
      }
    }
    return { batches, profile: run.profile };
  } finally {
    run.close();
  }
}
