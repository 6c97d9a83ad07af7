// The margins by which a query keeps within Temporal's documented limits.
import type { TaskGraph } from '../graph/task-graph.js';

/** A fifth of the 51,200 events and 50 MB at which Temporal ends a workflow. It usually asks for a new run sooner. */
export const [MAX_HISTORY_EVENTS, MAX_HISTORY_BYTES] = [10_000, 10 * 2 ** 20];

/** Half of the 2,000 pending activities that Temporal allows, since one that was stopped counts for a while yet. */
export const MAX_PENDING = 1000;
/** The orders that start together go in one message, of which Temporal allows 4 MB. */
export const MAX_PENDING_BYTES = 2 ** 21;
/** What Temporal adds to each. */
export const ORDER_OVERHEAD_BYTES = 500;

/** Three quarters of the 2 MB that a payload may have. The rest is for the names of workers. */
const MAX_INPUT_BYTES = 1.5 * 2 ** 20;
const CHECKPOINT_BYTES_OF_TASK = 16;

/** Whether the graph and a checkpoint of its tasks can be the input of a run. */
export function fitsInWorkflow(graph: TaskGraph): boolean {
  const tasks = graph.templates.reduce((sum, { tasks }) => sum + tasks, 0);
  return JSON.stringify(graph).length + CHECKPOINT_BYTES_OF_TASK * tasks <= MAX_INPUT_BYTES;
}
