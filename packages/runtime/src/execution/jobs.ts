import type { Job, JobContext } from '../threads/job.js';
import * as jobs from './query-jobs.js';

type Jobs = typeof jobs;

export type JobName = keyof Jobs;
export type JobArgument<Name extends JobName> = Parameters<Jobs[Name]>[0];
export type JobResult<Name extends JobName> = ReturnType<Jobs[Name]>;

/** The same functions that the workers import, for small tasks that run in place. */
export const JOBS: { [Name in JobName]: (task: JobArgument<Name>, context: JobContext) => JobResult<Name> } = jobs;

export const JOB_MODULE = new URL('./query-jobs.worker.js', import.meta.url);

export function jobNamed(name: JobName): Job {
  return { module: JOB_MODULE, export: name };
}
