import type { TaskGraph } from '../graph/task-graph.js';
import type { Attempt, FailureCause, QueryEvent } from './events.js';

export const LOG_VERSION = 1;

export type TaskState = 'blocked' | 'ready' | 'running' | 'succeeded' | 'failed';

/** Why a task left the path from blocked to succeeded. */
export type Reason =
  | FailureCause
  | 'worker-lost'
  | 'input-lost'
  /** It had succeeded, and must run again for a consumer. */
  | 'output-lost'
  /** It read from a task whose rows vary and which must run again. */
  | 'input-changed'
  /** It was to run again, but its consumers finished first. */
  | 'not-needed'
  | 'query-ended';

/** A task's change of state. Every task starts as blocked. */
export interface Transition extends Attempt {
  readonly at: number;
  readonly to: TaskState;
  /** Where it runs, when `to` is `running`. */
  readonly worker?: string;
  readonly reason?: Reason;
}

/** How a query recovers. */
export interface Recovery {
  /** The faults and timeouts of one task that fail the query. */
  readonly maxFaults: number;
  /** The most attempts at one task. A lost worker or input is seldom the task's doing, and counts only here. */
  readonly maxAttempts: number;
  /** Keeps outputs that have been read, so that a loss reruns one task and not all that came before it. */
  readonly keepOutputs: boolean;
}

export const DEFAULT_RECOVERY: Recovery = { maxFaults: 4, maxAttempts: 30, keepOutputs: false };

/** A query's history as plain JSON. The transitions follow from the rest, as `replay` shows. */
export interface TransitionLog {
  readonly version: typeof LOG_VERSION;
  readonly graph: TaskGraph;
  readonly recovery: Recovery;
  readonly events: readonly QueryEvent[];
  readonly transitions: readonly Transition[];
}

/** What failures cost a query. */
export interface RecoveryCounts {
  /** Attempts that started after their task's first. */
  readonly retries: number;
  /** Those among them that made a lost output again. */
  readonly reruns: number;
}

export function countRecoveries({ transitions }: TransitionLog): RecoveryCounts {
  const lost = new Set<string>();
  let retries = 0;
  let reruns = 0;
  for (const { task, attempt, to, reason } of transitions) {
    const key = `${task.template}.${task.partition}`;
    if (reason === 'output-lost') lost.add(key);
    if (to !== 'running' || attempt === 1) continue;
    retries++;
    if (lost.delete(key)) reruns++;
  }
  return { retries, reruns };
}
