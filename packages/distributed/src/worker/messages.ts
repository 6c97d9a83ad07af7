import type { ErrorCode } from '@planisphere/cascades';
import type { TaskCounts } from '../execution/task-counts.js';
import type { TaskId } from '../graph/task-graph.js';

// All of this is plain JSON that may be logged: it holds no secret, no plan and no rows.

/** Where a front end has put a query's plan and tables. */
export interface QueryReference {
  readonly version: number;
  readonly id: string;
  /** A file in the shared store. */
  readonly location: string;
  /** The SHA-256 of that file. */
  readonly digest: string;
  /** Proves that whoever made the reference has the cluster's secret. */
  readonly signature: string;
}

/** One attempt at a task, which has at most one output. */
export interface Attempt {
  readonly task: TaskId;
  readonly attempt: number;
}

export interface OutputReference extends Attempt {
  /** Of the worker that holds it, such as `http://127.0.0.1:40123`. */
  readonly address: string;
}

export interface TaskMessage extends Attempt {
  readonly query: QueryReference;
  /** One for each of `producersOf(graph, task)`, in any order. */
  readonly inputs: readonly OutputReference[];
}

export interface TaskSuccess {
  readonly kind: 'succeeded';
  readonly output: OutputReference;
  readonly outputBytes: number;
  readonly counts: TaskCounts;
  readonly peakBytes: number;
}

export type TaskOutcome =
  | TaskSuccess
  /** Their producers must run again. */
  | { readonly kind: 'lostInputs'; readonly inputs: readonly OutputReference[]; readonly message: string }
  /** Another attempt would end the same way: the query's own error, a wrong secret or another version. */
  | { readonly kind: 'error'; readonly code: ErrorCode; readonly message: string }
  /** Another attempt, or another worker, may do better. */
  | { readonly kind: 'failed'; readonly code: ErrorCode; readonly message: string }
  | { readonly kind: 'cancelled' };
