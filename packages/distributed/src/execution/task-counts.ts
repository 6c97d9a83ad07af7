import { type Plan, type PlanNode, planNodes } from '@planisphere/cascades';
import type { FileProfile, NodeProfile, Profile } from '@planisphere/runtime';

/** What happened at a task's nodes, by their positions in `planNodes(plan.root)`. */
export type TaskCounts = readonly (readonly [number, NodeProfile])[];

interface MeasuredTask {
  readonly counts: TaskCounts;
  readonly code?: readonly string[];
  readonly peakBytes: number;
}

/** Each task counts as skipped all that it did not read itself. A file that several tasks read counts for each. */
function addFiles(sum: FileProfile, task: FileProfile): FileProfile {
  return {
    filesRead: Math.min(sum.filesRead + task.filesRead, task.filesRead + task.filesSkipped),
    filesSkipped: Math.max(0, sum.filesSkipped - task.filesRead),
    splitsRead: sum.splitsRead + task.splitsRead,
    splitsSkipped: Math.max(0, sum.splitsSkipped - task.splitsRead),
    splitsCached: sum.splitsCached + task.splitsCached,
    bytesRead: sum.bytesRead + task.bytesRead,
    bytesSkipped: Math.max(0, sum.bytesSkipped - task.bytesRead),
  };
}

function addNodes(sum: NodeProfile, task: NodeProfile): NodeProfile {
  const total = { ...sum, ...task };
  for (const name of ['rows', 'milliseconds', 'rowsFilteredByJoins', 'movedRows', 'movedBytes'] as const) {
    if (total[name] !== undefined) total[name] = (sum[name] ?? 0) + (task[name] ?? 0);
  }
  if (sum.files && task.files) total.files = addFiles(sum.files, task.files);
  if (sum.userPartitions && task.userPartitions) {
    const read = [...new Set([...sum.userPartitions.read, ...task.userPartitions.read])];
    total.userPartitions = { ...task.userPartitions, read };
  }
  return total;
}

/** A query's profile, from one attempt at each of its tasks. Its peak is that of the largest task. */
export function profileOfTasks(plan: Plan, tasks: Iterable<MeasuredTask>): Profile {
  const listed = planNodes(plan.root);
  const nodes = new Map<PlanNode, NodeProfile>();
  const code = new Set<string>();
  let peakBytes = 0;
  for (const task of tasks) {
    for (const [position, counted] of task.counts) {
      const sum = nodes.get(listed[position]);
      nodes.set(listed[position], sum ? addNodes(sum, counted) : counted);
    }
    for (const pipeline of task.code ?? []) code.add(pipeline);
    peakBytes = Math.max(peakBytes, task.peakBytes);
  }
  return { nodes, code: [...code], peakBytes };
}
