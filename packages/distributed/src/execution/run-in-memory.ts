import type { Execution, RowBatch } from '@planisphere/runtime';
import type { TaskId } from '../graph/task-graph.js';
import { type EmbeddedQuery, runTasks } from './embedded-query.js';

/** Keeps the tasks' outputs in shared memory, where their consumers read them in place. */
export async function runInMemory(query: EmbeddedQuery): Promise<Execution> {
  const { runtime, tasks, tables, signal, account, lane, profile, deliver } = query;
  const { fragments, plan } = tasks;
  const run = runtime.runInMemory(fragments, { tables, signal, account, lane, profile, partitions: plan.partitions });
  try {
    const results = await runTasks<TaskId>(query, {
      async runTask({ task }) {
        if (!deliver || fragments[task.template].feeds) await run.run(task.template, task.partition);
        else for await (const batch of run.stream(task.template, task.partition)) await deliver(batch);
        return task;
      },
      discard: ({ template, partition }) => run.release(template, partition),
    });
    let batches: RowBatch[] = [];
    for (const { template, partition } of deliver ? [] : results)
      batches = batches.concat(await run.rows(template, partition));
    return { batches, profile: run.profile };
  } finally {
    run.close();
  }
}
