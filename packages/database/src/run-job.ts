import { type Job, MemoryPool, WorkerPool } from '@planisphere/runtime';
import type { TaskOptions } from './database.js';
import { settingsOf } from './settings/settings.js';

/** Runs a job once for each task on threads of its own, with no database, and gives the results in order. */
export async function runJob<Result>(
  job: Job,
  tasks: readonly unknown[],
  { threads, signal, onTaskDone }: TaskOptions & { readonly threads?: number | undefined } = {},
): Promise<Result[]> {
  const settings = settingsOf({ threads });
  const workers = new WorkerPool(settings.threads, new MemoryPool(settings.memoryLimit));
  try {
    return await workers.run<Result>(job, tasks, { signal, onTaskDone });
  } finally {
    await workers.close();
  }
}
