import { planNodes } from '@planisphere/cascades';
import type { ExecutionOptions, NodeProfile, Runtime, TaskFiles } from '@planisphere/runtime';
import type { TaskPlan } from '../graph/plan-tasks.js';
import type { TaskId } from '../graph/task-graph.js';
import type { TaskCounts } from './task-counts.js';

export interface FileTask extends TaskFiles, Omit<ExecutionOptions, 'partitions'> {
  readonly runtime: Runtime;
  readonly tasks: TaskPlan;
  readonly task: TaskId;
}

export interface FileTaskResult {
  /** The bytes of the file for each consumer partition, or of the one that all read. An empty one does not exist. */
  readonly sizes: readonly number[];
  readonly counts: TaskCounts;
  readonly code: readonly string[];
  readonly peakBytes: number;
}

/** Runs one task from files to files, as a cluster's workers do, and queries that are larger than memory. */
export async function runFileTask({ runtime, tasks, task, ...options }: FileTask): Promise<FileTaskResult> {
  const { plan, fragments } = tasks;
  const { sizes, profile } = await runtime.runOnDisk(fragments[task.template], task.partition, {
    ...options,
    profile: options.profile || 'counts',
    partitions: plan.partitions,
  });
  const counts = planNodes(plan.root).flatMap((node, position): [number, NodeProfile][] => {
    const counted = profile?.nodes.get(node);
    return counted ? [[position, counted]] : [];
  });
  return { sizes, counts, code: profile?.code ?? [], peakBytes: profile?.peakBytes ?? 0 };
}
