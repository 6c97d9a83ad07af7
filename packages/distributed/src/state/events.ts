import type { TaskId } from '../graph/task-graph.js';

/** One try at a task. A task's attempts count from 1. */
export interface Attempt {
  readonly task: TaskId;
  readonly attempt: number;
}

/** An attempt, and the worker that runs it and then holds its output. */
export interface PlacedAttempt extends Attempt {
  readonly worker: string;
}

/** An `error` is the query's own, as a division by zero is, so another attempt would meet it too. */
export type FailureCause = 'error' | 'fault' | 'timeout';

/** How an attempt ends, as its worker tells it. */
export type AttemptEnd =
  | { readonly kind: 'succeeded' }
  | { readonly kind: 'failed'; readonly cause: FailureCause; readonly message: string }
  | { readonly kind: 'input-lost'; readonly inputs: readonly Attempt[] };

/** What can happen to a query. `at` is in milliseconds, by any one clock. */
export type QueryEvent = { readonly at: number } & (
  | { readonly kind: 'submitted' }
  | ({ readonly kind: 'placed' } & PlacedAttempt)
  | (AttemptEnd & Attempt)
  | { readonly kind: 'worker-lost'; readonly worker: string }
  /** Found missing by other means than a task, as in fetching the result. It reopens a query that had succeeded. */
  | { readonly kind: 'output-lost'; readonly outputs: readonly Attempt[] }
  | { readonly kind: 'cancelled' }
);

/** What the state machine asks of whoever drives it. */
export type Action =
  /** Ask the scheduler for a worker, and answer with `placed`, or with `failed` if there will be none. */
  | ({ readonly kind: 'queue' } & Attempt)
  /** Run it, and answer with how it ended. A `placed` that gets no `run` came too late. */
  | ({ readonly kind: 'run' } & PlacedAttempt)
  /** Take it out of the queue, or end it and drop what it wrote. No answer is needed. */
  | ({ readonly kind: 'stop' } & Attempt)
  /** Free its output, if its worker is still there. No output gets two. */
  | ({ readonly kind: 'discard' } & PlacedAttempt);
