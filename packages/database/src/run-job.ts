import { type Job, Runtime } from '@planisphere/runtime';
import { type FileColumn, loadExport } from '@planisphere/storage';
import type { TaskOptions } from './connections/call-options.js';
import { settingsOf } from './settings/settings.js';

type JobOptions = TaskOptions & { readonly threads?: number | undefined };

/** A file that `writeJobRows` makes. */
export interface JobFile {
  readonly path: string;
  readonly format: 'csv' | 'json' | 'arrow' | 'parquet';
  readonly columns: readonly FileColumn[];
  readonly tasks: readonly unknown[];
}

async function withRuntime<Result>(
  threads: number | undefined,
  work: (runtime: Runtime) => Promise<Result>,
): Promise<Result> {
  const runtime = new Runtime(settingsOf({ threads }));
  try {
    return await work(runtime);
  } finally {
    await runtime.close();
  }
}

/** Runs a job once for each task on threads of its own, with no database, and gives the results in order. */
export function runJob<Result>(
  job: Job,
  tasks: readonly unknown[],
  { threads, signal, onTaskDone }: JobOptions = {},
): Promise<Result[]> {
  return withRuntime(threads, ({ workers }) => workers.run<Result>(job, tasks, { signal, onTaskDone }));
}

/**
 * Writes files in turn, as `COPY ... TO` would, from rows that are made on threads of their own. The job's export is a
 * `BatchProducer`, and each task's rows become one row group. Gives each file's number of rows.
 */
export function writeJobRows(
  job: Job,
  files: readonly JobFile[],
  { threads, signal, onTaskDone }: JobOptions = {},
): Promise<number[]> {
  return withRuntime(threads, async (runtime) => {
    const { exportJobRows } = await loadExport();
    const rowCounts: number[] = [];
    for (const { path, format, columns, tasks } of files) {
      const options = [{ name: 'format', value: format, span: { start: 0, end: 0 } }];
      rowCounts.push(await exportJobRows({ path, options, columns }, job, tasks, { runtime, signal }, onTaskDone));
    }
    return rowCounts;
  });
}
